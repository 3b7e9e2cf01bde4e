import { expect, test } from "vitest";
import { isFiltered, toFilter } from "./filters";

test("a period starts at local midnight and counts today", () => {
  expect(toFilter({ period: "week" }, "", new Date(2026, 2, 3, 15)).from).toBe(
    new Date(2026, 1, 25).toISOString(),
  );
});

test("the last day counts in full, and a missing day sets no limit", () => {
  expect(toFilter({ period: "between", lastDay: "2026-03-31" }, "")).toEqual({
    until: new Date(2026, 3, 1).toISOString(),
  });
});

test("spaces are no filter", () => {
  expect(isFiltered(toFilter({}, "  "))).toBe(false);
});
