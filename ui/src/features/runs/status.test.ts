import { expect, test } from "vitest";
import type { RunSummary } from "@/api/generated";
import { describeStatus, describeUnapplied } from "./status";

test("a run that wrote only ignored paths is to be reviewed", () => {
  const words = (ignored_paths: number, applied_files: number) =>
    describeStatus({
      status: "done",
      changes: { files: 0 },
      ignored_paths,
      applied_files,
    } as RunSummary).words;
  expect(words(0, 0)).toBe("Done");
  expect(words(1, 0)).toBe("Ready to review");
  expect(words(1, 2)).toBe("Applied 2 files");
});

test("a run is on a branch once nothing is left for it", () => {
  const words = (files: number) =>
    describeStatus({
      status: "done",
      changes: { files },
      ignored_paths: 1,
      applied_files: 0,
      branch: "fix",
    } as RunSummary).words;
  expect(words(0)).toBe("On a branch");
  expect(words(1)).toBe("Ready to review");
});

test.each([
  [0, 0, ""],
  [2, 0, "2 changed files"],
  [0, 1, "1 new ignored path"],
  [1, 3, "1 changed file and 3 new ignored paths"],
])("%i files and %i ignored paths", (files, ignored, words) => {
  expect(describeUnapplied(files, ignored)).toBe(words);
});
