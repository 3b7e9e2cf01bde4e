import { expect, test } from "vitest";
import type { Step } from "@/api/generated";
import { costPerMinute } from "./costPerMinute";

const step = (seconds: number, cost_usd: number | null) => {
  const at = new Date(seconds * 1000).toISOString();
  return { started_at: at, ended_at: at, cost_usd } as Step;
};

test("an earlier invocation does not count", () => {
  expect(costPerMinute([step(0, 9), step(3600, 0.01), step(3620, 0.01)], 3_630_000)).toBeCloseTo(
    0.04,
  );
});

test("no rate is made up from a moment or from no cost", () => {
  expect(costPerMinute([step(0, 1)], 100)).toBeNull();
  expect(costPerMinute([step(0, null)], 60_000)).toBeNull();
});

test("a wait for an answer does not slow the pace", () => {
  const asked = {
    ...step(10, null),
    asked_at: step(10, null).started_at,
    answered_at: step(130, null).started_at,
    ended_at: step(130, null).started_at,
  };
  expect(costPerMinute([step(0, 0.01), asked], 150_000)).toBeCloseTo(0.02);
});
