import { Circle, CircleCheck, CircleDot, type LucideIcon } from "lucide-react";
import type { PlanStatus, PlanStep } from "@/api/generated";
import type { Tone } from "@/components/Marks";
import { VisibleText } from "@/components/VisibleText";
import { planProgress } from "@/features/runs/plan";
import { visible } from "@/lib/hiddenCharacters";
import { t } from "@/lib/text";
import { useScrollStop } from "@/lib/useScrollStop";
import "./Plan.css";

const MARKS: Record<PlanStatus, { Shape: LucideIcon; tone: Tone; words: string }> = {
  pending: { Shape: Circle, tone: "grey", words: t("pending") },
  doing: { Shape: CircleDot, tone: "blue", words: t("doing") },
  done: { Shape: CircleCheck, tone: "green", words: t("done") },
};

/** The agent's own checklist. */
export function Plan({ steps }: { steps: PlanStep[] }) {
  const box = useScrollStop<HTMLDivElement>();
  return (
    <details className="plan" aria-label={t("Plan")} open>
      <summary className="small muted">
        <h2>{t("Plan")}</h2> {planProgress(steps)}
      </summary>
      <div className="plan-steps" ref={box}>
        <ol className="plain-list">
          {steps.map(({ text, status }, index) => {
            const { Shape, tone, words } = MARKS[status];
            return (
              // biome-ignore lint/suspicious/noArrayIndexKey: a step is known by its place
              <li key={index} className="row" data-status={status} title={visible(text)}>
                <span className="step-mark" data-tone={tone} role="img" aria-label={words}>
                  <Shape size={13} />
                </span>
                <span className="truncate">
                  <VisibleText text={text} />
                </span>
              </li>
            );
          })}
        </ol>
      </div>
    </details>
  );
}
