import { expect, test } from "vitest";
import { describeUnapplied } from "./unapplied";

test.each([
  [0, 0, ""],
  [2, 0, "2 changed files"],
  [0, 1, "1 new ignored path"],
  [1, 3, "1 changed file and 3 new ignored paths"],
])("%i files and %i ignored paths", (files, ignored, words) => {
  expect(describeUnapplied(files, ignored)).toBe(words);
});
