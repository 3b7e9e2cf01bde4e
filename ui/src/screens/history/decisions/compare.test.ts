import { expect, test } from "vitest";
import type { CallRecord } from "@/api/generated";
import { describeExecution, differingSpan } from "./compare";

test.each([
  ["rm -r docs now", "rm -r dist now", "docs"],
  ["ls -la", "ls", " -la"],
  ["ls", "ls -la", ""],
])("%s differs from %s in '%s'", (text, other, marked) => {
  const { from, to } = differingSpan(text, other);
  expect(text.slice(from, to)).toBe(marked);
});

test("an edit is what was approved", () => {
  const ran = (executed: string | null) =>
    describeExecution({ verdict: "edited", asked: "a", edited: "b", executed } as CallRecord).words;
  expect([ran("b"), ran("a"), ran(null)]).toEqual([
    "Ran as approved",
    "What ran is not what was approved",
    "Did not run",
  ]);
});
