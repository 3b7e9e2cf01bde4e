import { Ban, Check, Ellipsis, Hourglass, type LucideIcon, Square, X } from "lucide-react";
import type { Step, StepState } from "@/api/generated";
import { stepTone } from "@/features/runs/status";
import { STATE_WORDS } from "@/features/runs/stepWords";
import "@/components/Marks.css";

const SHAPES: Record<StepState, LucideIcon> = {
  running: Ellipsis,
  waiting: Hourglass,
  done: Check,
  denied: Ban,
  failed: X,
  halted: Square,
};

/** A row may not name its state, so each state has a shape as well as a colour. */
export function StepMark({ step }: { step: Step }) {
  const Shape = SHAPES[step.state];
  return (
    <span
      className="step-mark"
      data-tone={stepTone(step)}
      role="img"
      aria-label={STATE_WORDS[step.state]}
      title={STATE_WORDS[step.state]}
    >
      <Shape size={13} strokeWidth={2.6} />
    </span>
  );
}
