import type { Step } from "@/api/generated";
import { stepTimes } from "./stepTimes";

const WINDOW_MS = 5 * 60_000;
const SHORTEST_SAMPLE_MS = 3000;
const MOST_STEPS = 500;

/**
 * Over the latest steps, without the waits for an answer. Null while there is too little to go by.
 */
export function costPerMinute(steps: Step[], now: number): number | null {
  const recent = steps
    .slice(-MOST_STEPS)
    .filter((step) => !step.ended_at || now - Date.parse(step.ended_at) < WINDOW_MS);
  const cost = recent.reduce((sum, step) => sum + (step.cost_usd ?? 0), 0);
  const waited = recent.reduce((sum, step) => sum + stepTimes(step, now).waitMs, 0);
  const elapsed = recent[0] ? now - Date.parse(recent[0].started_at) - waited : 0;
  const isEnough = elapsed >= SHORTEST_SAMPLE_MS || (recent.length === MOST_STEPS && elapsed > 0);
  return cost > 0 && isEnough ? (cost / elapsed) * 60_000 : null;
}
