import { expect, test } from "vitest";
import type { Step } from "@/api/generated";
import { trackOf } from "./track";

const at = (seconds: number) => new Date(seconds * 1000).toISOString();
const step = (index: number, start: number, end: number, rest: Partial<Step> = {}) =>
  ({
    index,
    kind: "tool",
    state: "done",
    started_at: at(start),
    ended_at: at(end),
    ...rest,
  }) as Step;

test("idle time between invocations takes no room", () => {
  const nextDay = step(1, 86_400, 86_402);
  expect(
    trackOf([step(0, 0, 2), nextDay])
      .layOut(0)
      .barOf(nextDay),
  ).toEqual({ start: 2000, lead: 0, wait: 0, work: 2000 });
});

test("a long wait for a person is drawn short and counted in full", () => {
  const { length, totals } = trackOf([
    step(0, 0, 3611, { asked_at: at(1), answered_at: at(3601) }),
  ]).layOut(0);
  expect(length).toBe(41_000);
  expect(totals).toMatchObject({ waiting: 3_600_000, tool: 11_000 });
});

test("a wait for a connection is not also tool time", () => {
  const connection = step(1, 2, 8, {
    tool_kind: "connection",
    asked_at: at(2),
    answered_at: at(8),
  });
  const { length, totals, barOf } = trackOf([step(0, 0, 10), connection]).layOut(0);
  expect([length, barOf(connection).start, totals.tool, totals.waiting]).toEqual([
    10_000, 2000, 4000, 6000,
  ]);
});

test("a running step is placed again until it ends", () => {
  const steps = [step(0, 0, 0, { kind: "model", state: "running", ended_at: null })];
  expect(trackOf(steps).layOut(5000).totals.model).toBe(5000);
  steps.splice(0, 1, step(0, 0, 3, { kind: "model" }), step(1, 3, 4));
  expect(trackOf(steps).layOut(9000).totals).toMatchObject({ model: 3000, tool: 1000 });
});
