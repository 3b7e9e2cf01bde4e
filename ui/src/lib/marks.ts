import type { Span } from "@/api/generated";

type Stretch = { from: number; text: string; isMarked: boolean };

/**
 * Cuts the text at its marks, which count code points.
 * Marks that overlap, nest or touch become one.
 */
export function markedStretches(text: string, marks: Span[]): Stretch[] {
  const characters = Array.from(text);
  const stretches: Stretch[] = [];
  let from = 0;
  const take = (to: number, isMarked: boolean) => {
    const slice = characters.slice(from, Math.max(from, to)).join("");
    if (!slice) return;
    const last = stretches.at(-1);
    if (last?.isMarked === isMarked) last.text += slice;
    else stretches.push({ from, text: slice, isMarked });
    from = to;
  };
  for (const mark of marks.toSorted((first, second) => first.from - second.from)) {
    take(mark.from, false);
    take(mark.to, true);
  }
  take(characters.length, false);
  return stretches;
}
