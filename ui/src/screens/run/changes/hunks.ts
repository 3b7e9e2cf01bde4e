import type { FileChange, Reviewed } from "@/api/generated";
import { contentOf } from "./version";

/** Some of a file's hunks, and never none or all: those are the file's own tick. */
export type Part = { leftOut: number[]; total: number };
/** By content, since the same numbers mean other lines once the file has changed. */
export type Parts = Record<string, Part>;

const upTo = (total: number) => Array.from({ length: total }, (_, hunk) => hunk);

/** Half of a move goes whole, or some of its content would be in neither file. */
export const isDivisible = (file: FileChange, destinations: Set<string | null>) =>
  file.change === "modified" && !file.obstacle && !file.moved_to && !destinations.has(file.path);

/** The file's choice after one hunk's box has changed. */
export function chooseHunk(
  before: { isTicked: boolean; part?: Part },
  hunk: number,
  isChosen: boolean,
  total: number,
): { isTicked: boolean; part?: Part } {
  const wasLeftOut = new Set(before.isTicked ? before.part?.leftOut : upTo(total));
  const leftOut = upTo(total).filter((other) =>
    other === hunk ? !isChosen : wasLeftOut.has(other),
  );
  const isTicked = leftOut.length < total;
  return isTicked && leftOut.length > 0 ? { isTicked, part: { leftOut, total } } : { isTicked };
}

export function toReviewed(file: FileChange, parts: Parts): Reviewed {
  const { path, digest } = file;
  const part = parts[contentOf(file)];
  if (!part) return { path, digest };
  return { path, digest, hunks: upTo(part.total).filter((hunk) => !part.leftOut.includes(hunk)) };
}
