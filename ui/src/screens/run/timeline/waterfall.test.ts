import { expect, test } from "vitest";
import type { Step } from "../../../api/generated";
import { layOutWaterfall } from "./waterfall";

const at = (seconds?: number) => (seconds === undefined ? null : new Date(seconds * 1000).toISOString());
const step = (index: number, start: number, end: number, answered?: number) =>
  ({ index, state: "done", started_at: at(start), ended_at: at(end), answered_at: at(answered) }) as Step;

test("idle time between invocations takes no room", () => {
  const nextDay = step(1, 86_400, 86_402);
  expect(layOutWaterfall([step(0, 0, 2), nextDay], 0)(nextDay)).toEqual({ start: 0.5, wait: 0, work: 0.5 });
});

test("a long wait for a person does not flatten the work", () => {
  const approvedLate = step(0, 0, 3610, 3600);
  expect(layOutWaterfall([approvedLate], 0)(approvedLate)).toEqual({ start: 0, wait: 0.75, work: 0.25 });
});
