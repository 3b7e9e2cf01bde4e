import { memo } from "react";
import type { Live, Step } from "@/api/generated";
import { LineCounts } from "@/components/Marks";
import { clock, count, duration, money, roughDuration } from "@/lib/format";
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
  const result = changes && REPORT_LINE_COUNTS.includes(step.tool_kind) ? "" : step.result;
  const isFailedLine = step.tool_kind === "shell" && step.state === "failed";
  const description = [step.subject, result].filter(Boolean).join(" · ");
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
          <strong className="step-title">{step.title}</strong>
        )}
        <span className="step-subject truncate muted">{step.subject}</span>
        {result && (
          <span className="step-result truncate muted">
            {step.subject && "· "}
            {result}
          </span>
        )}
        {changes && (
          <span className="step-changes muted">
            <LineCounts {...changes} /> in {count(changes.files, "file")}
          </span>
        )}
      </span>
      <span className="step-figure">{!isInstant(step) && measure(step, now)}</span>
      {!isInstant(step) && <TimeBar step={step} bar={bar} from={0} length={length} />}
      {step.gates && (
        <span className="step-extra step-verdict row small muted">
          {!step.inherited && <GateChips step={step} />}
          <span className="truncate" title={step.verdict}>
            {step.verdict}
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
