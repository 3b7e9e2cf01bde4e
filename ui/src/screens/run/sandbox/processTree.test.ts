import { expect, test } from "vitest";
import { processTree } from "./processTree";

const tree = (...pairs: [number, number][]) =>
  processTree(pairs.map(([pid, parent]) => ({ pid, parent, command: "" }))).map(
    ({ pid, depth }) => [pid, depth],
  );

test("children follow their parents", () => {
  expect(tree([2, 9], [5, 1], [7, 1], [9, 5])).toEqual([
    [5, 0],
    [9, 1],
    [2, 2],
    [7, 0],
  ]);
});

test("a circle of parents hides no process", () => {
  expect(tree([2, 3], [3, 2])).toEqual([
    [2, 0],
    [3, 1],
  ]);
});
