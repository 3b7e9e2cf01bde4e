import type { Step } from "@/api/generated";
import { stepResult, stepSubject, stepTitle, stepVerdict } from "@/features/runs/stepWords";
import { isUnderway } from "../stepTimes";

/** An empty part lets every step through. */
export type StepFilter = { kind: string; state: string; text: string };
export const NO_FILTER: StepFilter = { kind: "", state: "", text: "" };

export type Rows = {
  count: number;
  stepAt: (row: number) => Step | undefined;
  rowOf: (index: number) => number | undefined;
};

/**
 * Returns a reader of the matching steps, for a list that grows in place.
 * Steps that have ended are tested once.
 */
export function filterSteps(steps: Step[], { kind, state, text }: StepFilter): () => Rows {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  if (!kind && !state && words.length === 0) {
    return () => ({ count: steps.length, stepAt: (row) => steps[row], rowOf: (index) => index });
  }

  function matches(step: Step) {
    if ((kind && step.kind !== kind) || (state && step.state !== state)) return false;
    const shown = [stepTitle(step), stepSubject(step), stepResult(step), stepVerdict(step)]
      .join(" ")
      .toLowerCase();
    return words.every((word) => shown.includes(word));
  }

  const found: number[] = [];
  let settled = 0;
  return () => {
    while ((found.at(-1) ?? -1) >= settled) found.pop();
    for (const step of steps.slice(settled)) {
      if (matches(step)) found.push(step.index);
      if (step.index === settled && !isUnderway(step)) settled++;
    }
    return {
      count: found.length,
      stepAt: (row) => steps[found[row] ?? -1],
      rowOf(index) {
        const row = found.lastIndexOf(index);
        return row < 0 ? undefined : row;
      },
    };
  };
}
