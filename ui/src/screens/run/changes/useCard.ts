import { useEffect, useState } from "react";
import { useWasSeen } from "@/lib/useWasSeen";

export const LARGE_DIFF = { lines: 200, characters: 40_000 };

/** A click in the tree. Each is a new object, so that a second on the same file counts. */
export type Jump = { path: string };

/** Where a card is in its list. */
export type CardPlace = { mayStartOpen: boolean; isFirst: boolean; jump?: Jump };

/** A file's card, which a `jump` scrolls to. `choice` is unset until someone opens or folds it. */
export function useCard({ isFirst, jump }: CardPlace) {
  const [card, wasSeen] = useWasSeen<HTMLElement>();
  const [choice, setOpen] = useState<boolean>();
  useEffect(() => {
    if (!jump) return;
    setOpen(true);
    card.current?.scrollIntoView({ block: "start" });
    card.current?.querySelector<HTMLElement>(".file-toggle")?.focus({ preventScroll: true });
  }, [jump, card]);
  // The first one asks for its diff without waiting for a frame.
  return { card, wasSeen: wasSeen || isFirst, choice, setOpen };
}
