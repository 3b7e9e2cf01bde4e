import { type ReactNode, useEffect, useState } from "react";
import { Button } from "@/components/Button";
import { plural } from "@/lib/text";
import type { Jump } from "./useCard";

const FILES_AT_A_TIME = 200;
const FILES_OPEN_AT_FIRST = 20;
/** More cards than fill the window follow a few at a time, so that the first diff need not wait. */
const FILES_IN_A_FRAME = 20;
const PAUSE_MS = 100;

type Props<File> = {
  files: File[];
  jump?: Jump;
  children: (file: File, card: { mayStartOpen: boolean; jump?: Jump }) => ReactNode;
};

/** The first files of a list, and the one that was jumped to, however far down it is. */
export function Cards<File extends { path: string }>({ files, jump, children }: Props<File>) {
  const [limit, setLimit] = useState(FILES_AT_A_TIME);
  const [drawn, setDrawn] = useState(FILES_IN_A_FRAME);
  // After a jump, cards that came in above would push its file out of view.
  const count = jump ? limit : Math.min(drawn, limit);
  const isWhole = count >= Math.min(limit, files.length);
  useEffect(() => {
    if (isWhole) return undefined;
    const timer = setTimeout(() => setDrawn(drawn + FILES_IN_A_FRAME), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [isWhole, drawn]);
  const shown = files.filter(({ path }, index) => index < count || path === jump?.path);
  return (
    <>
      {shown.map((file, index) =>
        children(file, {
          mayStartOpen: index < FILES_OPEN_AT_FIRST,
          jump: file.path === jump?.path ? jump : undefined,
        }),
      )}
      {isWhole && files.length > shown.length && (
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
