import { expect, test } from "vitest";
import { isSame } from "./isSame";

test("values are compared by content and type", () => {
  expect(isSame({ a: 1, b: [2] }, { b: [2], a: 1 })).toBe(true);
  expect(isSame({ a: 1 }, { a: "1" })).toBe(false);
  expect(isSame({ a: 1 }, { a: 1, b: null })).toBe(false);
});
