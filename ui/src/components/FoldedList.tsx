import { type ReactElement, useState } from "react";
import { grouped } from "@/lib/format";
import { t } from "@/lib/text";
import { Button } from "./Button";

const MORE_AT_A_TIME = 200;

type Props = { most: number; children: ReactElement[] };

/** Shows the first rows of a list, and more on request. Each child is a keyed `li`. */
export function FoldedList({ most, children: rows }: Props) {
  const [limit, setLimit] = useState(most);
  // The button would take the room of a single row that it hid.
  const shown = rows.length > limit + 1 ? rows.slice(0, limit) : rows;
  const hidden = rows.length - shown.length;
  return (
    <div>
      <ul className="plain-list">{shown}</ul>
      {hidden > 0 && (
        <Button variant="quiet" onClick={() => setLimit(limit + MORE_AT_A_TIME)}>
          {hidden > MORE_AT_A_TIME
            ? t("Show {{some}} of {{total}} more", { some: MORE_AT_A_TIME, total: grouped(hidden) })
            : t("Show {{number}} more", { number: hidden })}
        </Button>
      )}
    </div>
  );
}
