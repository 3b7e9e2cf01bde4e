import { expect, test } from "vitest";
import { parseDiff } from "./diff";
import { type Layout, layOut, linesOf, placeOf } from "./diffRows";

const rowsOf = (text: string, layout: Layout) => layOut(parseDiff(text), layout);
const sides = (text: string) =>
  rowsOf(text, "split").flatMap((row) =>
    row.kind === "pair" ? [[row.old?.text, row.new?.text]] : [],
  );

test("removed lines stand beside those that replace them", () => {
  expect(sides("@@ -1,4 +1,4 @@\n-a\n-b\n+A\n c\n+D\n e\n-f\n")).toEqual([
    ["a", "A"],
    ["b", undefined],
    ["c", "c"],
    [undefined, "D"],
    ["e", "e"],
    ["f", undefined],
  ]);
});

test("a remark stays on its side, and does not part a pair", () => {
  expect(sides("@@ -1 +1 @@\n-a\n\\ No newline\n+a\n")).toEqual([
    ["a", "a"],
    ["\\ No newline", undefined],
  ]);
});

test.each<Layout>(["unified", "split"])("%s rows know their hunk", (layout) => {
  const rows = rowsOf("@@ -1 +0,0 @@\n-a\n@@ -9,0 +9 @@\n+b\n", layout);
  expect(rows.map(({ hunk }) => hunk)).toEqual([0, 0, 1, 1]);
});

test("each line has one place", () => {
  const rows = rowsOf("@@ -3,2 +5,2 @@\n a\n-b\n+c\n", "split");
  expect(rows.flatMap(linesOf).map(placeOf)).toEqual([
    undefined,
    { side: "new", line: 5 },
    { side: "old", line: 4 },
    { side: "new", line: 6 },
  ]);
});
