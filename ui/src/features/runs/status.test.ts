import { expect, test } from "vitest";
import type { RunSummary, Step } from "../../api/generated";
import { describeStatus, describeUnapplied, metNoGate } from "./status";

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

test("an inherited call is told from one that has yet to reach a gate", () => {
  const gates = {
    hooks: "unused",
    plugins: "unused",
    cedar: "unused",
    approval: "unused",
    sandbox: "unused",
  } as const;
  const inherited = {
    gates,
    ended_at: "2026-01-01T00:00:00Z",
    verdict: "from the run that was forked",
  } as Step;
  expect(metNoGate(inherited)).toBe(true);
  expect(metNoGate({ ...inherited, ended_at: null })).toBe(false);
  expect(metNoGate({ ...inherited, gates: { ...gates, hooks: "refused" } })).toBe(false);
});

test.each([
  [0, 0, ""],
  [2, 0, "2 changed files"],
  [0, 1, "1 new ignored path"],
  [1, 3, "1 changed file and 3 new ignored paths"],
])("%i files and %i ignored paths", (files, ignored, words) => {
  expect(describeUnapplied(files, ignored)).toBe(words);
});
