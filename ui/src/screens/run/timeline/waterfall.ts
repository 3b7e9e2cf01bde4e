import type { Step } from "../../../api/generated";

/** A wait over lunch would otherwise flatten every other bar. */
const LONGEST_DRAWN_WAIT_MS = 30_000;

/** Shares of the whole track, from 0 to 1. */
export type Bar = { start: number; wait: number; work: number };

/** How long a step waited for a person, and how long it worked. */
export function stepTimes(step: Step, now: number): { waitMs: number; workMs: number } {
  const start = Date.parse(step.started_at);
  const end = Math.max(start, step.ended_at ? Date.parse(step.ended_at) : now);
  const isUnanswered = step.state === "waiting" || step.gates?.approval === "waiting";
  const workStart = step.answered_at ? Date.parse(step.answered_at) : isUnanswered ? end : start;
  return { waitMs: Math.max(0, workStart - start), workMs: Math.max(0, end - workStart) };
}

/** Steps are laid end to end, which leaves out the idle time between invocations. */
export function layOutWaterfall(steps: Step[], now: number): (step: Step) => Bar {
  let total = 0;
  const spans = steps.map((step) => {
    const { waitMs, workMs } = stepTimes(step, now);
    const span = { start: total, wait: Math.min(waitMs, LONGEST_DRAWN_WAIT_MS), work: workMs };
    total += span.wait + span.work;
    return span;
  });
  const share = (ms = 0) => ms / Math.max(total, 1);
  return ({ index }) => {
    const span = spans[index];
    return { start: share(span?.start), wait: share(span?.wait), work: share(span?.work) };
  };
}
