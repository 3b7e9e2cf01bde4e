import { keepPreviousData } from "@tanstack/react-query";
import { Scale, SearchX } from "lucide-react";
import type { Filter } from "@/api/generated";
import { useCommandQuery } from "@/api/queries";
import { EmptyState } from "@/components/EmptyState";
import { QueryProblem } from "@/components/Notice";
import { Pager } from "@/components/Pager";
import { t } from "@/lib/text";
import { isFiltered } from "../filters";
import { usePerFilter } from "../usePerFilter";
import { Decision } from "./Decision";

const PAGE_SIZE = 25;

export function Decisions({ filter }: { filter: Filter }) {
  // The id at which each page after the first begins.
  const [cursors, setCursors] = usePerFilter<number[]>("history-cursors", filter, []);
  const before = cursors.at(-1) ?? null;
  const decisions = useCommandQuery(
    "decisions",
    { filter, before, limit: PAGE_SIZE + 1 },
    {
      placeholderData: keepPreviousData,
      gcTime: 0,
    },
  );
  const { data: records, isPlaceholderData } = decisions;
  const shown = records?.slice(0, PAGE_SIZE) ?? [];

  function turn(page: number) {
    if (!isPlaceholderData) setCursors([...cursors, shown.at(-1)?.id ?? 0].slice(0, page));
  }

  return (
    <div className="stack">
      <QueryProblem query={decisions} />
      {records?.length === 0 &&
        (isFiltered(filter) ? (
          <EmptyState icon={SearchX} title={t("No decision matches")}>
            {t("Try fewer words or fewer filters.")}
          </EmptyState>
        ) : (
          <EmptyState icon={Scale} title={t("No decisions yet")}>
            {t(
              "Every call that an agent makes is listed here, with who let it through and what ran.",
            )}
          </EmptyState>
        ))}
      <ol className="plain-list" aria-label={t("Decisions")}>
        {shown.map((record) => (
          <Decision key={record.id} record={record} />
        ))}
      </ol>
      {records && (
        <Pager page={cursors.length} hasOlder={records.length > PAGE_SIZE} onPage={turn} />
      )}
    </div>
  );
}
