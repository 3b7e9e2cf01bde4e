import { type ReactNode, useEffect, useMemo, useState } from "react";
import { Button } from "@/components/Button";
import { plural } from "@/lib/text";
import type { CardPlace, Jump } from "./useCard";

const FILES_AT_A_TIME = 200;
const FILES_OPEN_AT_FIRST = 20;
/** More cards than fill the window follow a few at a time, so that the first diff need not wait. */
const FILES_IN_A_FRAME = 10;
const PAUSE_MS = 60;

type Props<File> = {
  files: File[];
  jump?: Jump;
  children: (file: File, card: CardPlace) => ReactNode;
};

/** The first files of a list, and the one that was jumped to, however far down it is. */
export function Cards<File extends { path: string }>({ files, jump, children }: Props<File>) {
  const [limit, setLimit] = useState(FILES_AT_A_TIME);
  const [drawn, setDrawn] = useState(FILES_IN_A_FRAME);

  // Made once, so that those which are there are not drawn again when more come.
  const cards = useMemo(() => {
    const listed = files.filter(({ path }, index) => index < limit || path === jump?.path);
    return listed.map((file, index) =>
      children(file, {
        mayStartOpen: index < FILES_OPEN_AT_FIRST,
        isFirst: index === 0,
        jump: file.path === jump?.path ? jump : undefined,
      }),
    );
  }, [files, limit, jump, children]);
  // After a jump, cards that came in above would push its file out of view.
  const isWhole = jump !== undefined || drawn >= cards.length;
  useEffect(() => {
    if (isWhole) return undefined;
    const timer = setTimeout(() => setDrawn(drawn + FILES_IN_A_FRAME), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [isWhole, drawn]);
  return (
    <>
      {isWhole ? cards : cards.slice(0, drawn)}
      {isWhole && files.length > cards.length && (
        <Button onClick={() => setLimit(limit + FILES_AT_A_TIME)}>
          {plural(
            files.length - cards.length,
            "Show more ({{count}} file not shown)",
            "Show more ({{count}} files not shown)",
          )}
        </Button>
      )}
    </>
  );
}
