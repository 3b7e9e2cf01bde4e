import { expect, test } from "vitest";
import { selectedIndex } from "./selection";

test("an arrival does not take the selection", () => {
  expect(selectedIndex(["new", "a", "b"], { id: "a", index: 0 })).toBe(1);
});

test("the selection passes to a neighbour", () => {
  expect(selectedIndex(["a", "c"], { id: "b", index: 1 })).toBe(1);
  expect(selectedIndex(["a"], { id: "b", index: 1 })).toBe(0);
  expect(selectedIndex([], { index: 3 })).toBe(0);
});
