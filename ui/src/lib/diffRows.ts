import type { DiffLine } from "./diff";

export type Layout = "unified" | "split";

/** `hunk` counts from 0. A side of a pair is missing where the other has more lines. */
export type DiffRow = { hunk: number } & (
  | { kind: "whole"; line: DiffLine }
  | { kind: "pair"; old?: DiffLine; new?: DiffLine }
);

/** A removed line is only in the old file. Every other is named by its place in the new one. */
export type Place = { side: "old" | "new"; line: number };

export function placeOf({ oldNumber, newNumber }: DiffLine): Place | undefined {
  if (newNumber !== undefined) return { side: "new", line: newNumber };
  return oldNumber === undefined ? undefined : { side: "old", line: oldNumber };
}

export function linesOf(row: DiffRow): DiffLine[] {
  if (row.kind === "whole") return [row.line];
  return [...new Set([row.old, row.new])].filter((line) => line !== undefined);
}

export function layOut(lines: DiffLine[], layout: Layout): DiffRow[] {
  const rows: DiffRow[] = [];
  let hunk = -1;
  let removed: DiffLine[] = [];
  let added: DiffLine[] = [];

  function pairUp() {
    for (let index = 0; index < Math.max(removed.length, added.length); index++)
      rows.push({ kind: "pair", hunk, old: removed[index], new: added[index] });
    removed = [];
    added = [];
  }

  for (const line of lines) {
    // "No newline at end of file" speaks of the line before it, and so stays on that side.
    const side = { removed, added, remark: [added, removed].find(({ length }) => length > 0) };
    const waiting = line.kind === "hunk" || line.kind === "context" ? undefined : side[line.kind];
    if (layout === "split" && waiting) {
      waiting.push(line);
      continue;
    }
    pairUp();
    if (line.kind === "hunk") hunk++;
    rows.push(
      layout === "split" && line.kind === "context"
        ? { kind: "pair", hunk, old: line, new: line }
        : { kind: "whole", hunk, line },
    );
  }
  pairUp();
  return rows;
}
