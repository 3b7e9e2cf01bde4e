import { expect, test } from "vitest";
import type { Step, StepState } from "@/api/generated";
import { filterSteps, NO_FILTER } from "./stepFilter";

const step = (index: number, state: StepState, subject = "") =>
  ({ index, state, subject, verdict: "" }) as Step;

test("a step leaves the filter when its state changes", () => {
  const steps = [step(0, "done"), step(1, "running")];
  const read = filterSteps(steps, { ...NO_FILTER, state: "running" });
  expect(read().rowOf(1)).toBe(0);
  steps.splice(1, 1, step(1, "done"), step(2, "running"));
  expect([read().count, read().rowOf(1), read().stepAt(0)?.index]).toEqual([1, undefined, 2]);
});

test("every word must occur, in any case", () => {
  const read = filterSteps([step(0, "done", "git Push"), step(1, "done", "git pull")], {
    ...NO_FILTER,
    text: "push GIT",
  });
  expect([read().count, read().count]).toEqual([1, 1]);
});
