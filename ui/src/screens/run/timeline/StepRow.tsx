import { memo } from "react";
import type { Live, Step } from "@/api/generated";
import { LineCounts } from "@/components/Marks";
import { stepResult, stepSubject, stepTitle, stepVerdict } from "@/features/runs/stepWords";
import { clock, duration, money, roughDuration } from "@/lib/format";
import { richPlural } from "@/lib/richText";
import { StepMark } from "../StepMark";
import { isInstant, stepTimes } from "../stepTimes";
import type { Bar } from "../track";
import { GateChips } from "./GateChips";
import { LiveActivity } from "./LiveActivity";
import { TimeBar } from "./TimeBar";
import "./StepRow.css";

const REPORT_LINE_COUNTS: Step["tool_kind"][] = ["write", "draft", "edit", "editor"];

type Props = { step: Step; runStart: string; now: number; length: number; live?: Live } & Bar;

/** The engine has already made a step's texts safe to show. */
export const StepRow = memo(function StepRow({ step, runStart, now, length, live, ...bar }: Props) {
  const changes = step.checkpoint?.changes;
  const result = changes && REPORT_LINE_COUNTS.includes(step.tool_kind) ? "" : stepResult(step);
  const subject = stepSubject(step);
  const verdict = stepVerdict(step);
  const isFailedLine = step.tool_kind === "shell" && step.state === "failed";
  const description = [subject, result].filter(Boolean).join(" · ");
  return (
    <div className="step" data-step={step.index} data-kind={step.kind} data-state={step.state}>
      <span className="step-figure">
        {clock(Date.parse(step.started_at) - Date.parse(runStart))}
      </span>
      <StepMark step={step} />
      <span className="step-text" title={description} data-failed-line={isFailedLine}>
        {step.kind === "tool" ? (
          <code className="step-title truncate">{step.title}</code>
        ) : (
          <strong className="step-title">{stepTitle(step)}</strong>
        )}
        <span className="step-subject truncate muted">{subject}</span>
        {result && (
          <span className="step-result truncate muted">
            {step.subject && "· "}
            {result}
          </span>
        )}
        {changes && (
          <span className="step-changes muted">
            {richPlural(
              changes.files,
              "{{lines}} in {{count}} file",
              "{{lines}} in {{count}} files",
              { lines: <LineCounts {...changes} /> },
            )}
          </span>
        )}
      </span>
      <span className="step-figure">{!isInstant(step) && measure(step, now)}</span>
      {!isInstant(step) && <TimeBar step={step} bar={bar} from={0} length={length} />}
      {step.gates && (
        <span className="step-extra step-verdict row small muted">
          {!step.inherited && <GateChips step={step} />}
          <span className="truncate" title={verdict}>
            {verdict}
          </span>
        </span>
      )}
      {live && <LiveActivity step={step} live={live} />}
    </div>
  );
});

function measure(step: Step, now: number): string {
  if (step.cost_usd !== null) return money(step.cost_usd);
  const { waitMs, workMs } = stepTimes(step, now);
  if (step.state === "waiting") return roughDuration(waitMs);
  if (step.state === "denied" || step.inherited) return "";
  return step.ended_at ? duration(workMs) : roughDuration(workMs);
}
