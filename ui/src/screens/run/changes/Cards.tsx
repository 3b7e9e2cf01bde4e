import { type ReactNode, useState } from "react";
import { Button } from "@/components/Button";
import { plural } from "@/lib/text";
import type { Jump } from "./useCard";

const FILES_AT_A_TIME = 200;
const FILES_OPEN_AT_FIRST = 20;

type Props<File> = {
  files: File[];
  jump?: Jump;
  children: (file: File, card: { mayStartOpen: boolean; jump?: Jump }) => ReactNode;
};

/** The first files of a list, and the one that was jumped to, however far down it is. */
export function Cards<File extends { path: string }>({ files, jump, children }: Props<File>) {
  const [limit, setLimit] = useState(FILES_AT_A_TIME);
  const shown = files.filter(({ path }, index) => index < limit || path === jump?.path);
  return (
    <>
      {shown.map((file, index) =>
        children(file, {
          mayStartOpen: index < FILES_OPEN_AT_FIRST,
          jump: file.path === jump?.path ? jump : undefined,
        }),
      )}
      {files.length > shown.length && (
        <Button onClick={() => setLimit(limit + FILES_AT_A_TIME)}>
          {plural(
            files.length - shown.length,
            "Show more ({{count}} file not shown)",
            "Show more ({{count}} files not shown)",
          )}
        </Button>
      )}
    </>
  );
}
