import type { Step } from "@/api/generated";

export const isUnderway = ({ state }: Step) => state === "running" || state === "waiting";

export const isInstant = ({ kind }: Step) => kind === "message" || kind === "note";

/** How long a step took to get to its question, waited for a person, and worked. */
export function stepTimes(step: Step, now: number) {
  const start = Date.parse(step.started_at);
  const openEnd = isUnderway(step) ? now : start;
  const end = Math.max(start, step.ended_at ? Date.parse(step.ended_at) : openEnd);
  if (!step.asked_at) return { leadMs: 0, waitMs: 0, workMs: end - start };
  const asked = Date.parse(step.asked_at);
  const answered =
    step.answered_at && step.state !== "waiting" ? Date.parse(step.answered_at) : end;
  return {
    leadMs: Math.max(0, asked - start),
    waitMs: Math.max(0, answered - asked),
    workMs: Math.max(0, end - answered),
  };
}
