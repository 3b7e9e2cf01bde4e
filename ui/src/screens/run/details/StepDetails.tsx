import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { GitFork, ScrollText } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import type { RunSummary, Step, StepDetail, Usage } from "@/api/generated";
import { call } from "@/api/transport";
import { Button } from "@/components/Button";
import { CodeBlock } from "@/components/CodeBlock";
import { Fact, Facts } from "@/components/Facts";
import { Dot } from "@/components/Marks";
import { ProblemNotice } from "@/components/Notice";
import { CallPreview } from "@/features/approval/CallPreview";
import { RuleList } from "@/features/policy/RuleList";
import { isGoing, stepTone } from "@/features/runs/status";
import { STATE_WORDS, stepResult, stepVerdict } from "@/features/runs/stepWords";
import { folderInPlace, isConnected } from "@/features/sandbox/places";
import { capitalized, dateTime, duration, exactMoney, grouped, prettyJson } from "@/lib/format";
import { t } from "@/lib/text";
import { stepTimes } from "../stepTimes";
import { GateChips } from "../timeline/GateChips";
import { Checkpoint } from "./Checkpoint";
import { ForkDialog } from "./ForkDialog";
import { LineParts } from "./LineParts";
import { Rewind } from "./Rewind";
import { SentDialog } from "./SentDialog";

type Props = { summary: RunSummary; step: Step; nextCheckpoint?: string };

export const StepDetails = memo(function StepDetails({ summary, step, nextCheckpoint }: Props) {
  const run = summary.id;
  const { data: detail, error } = useQuery({
    // A revised step has new details.
    queryKey: ["step_detail", run, step],
    queryFn: () => call("step_detail", { run, index: step.index }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const { waitMs, workMs } = stepTimes(step, 0);

  return (
    <>
      <Facts>
        <Fact name={t("State")}>
          <Dot tone={stepTone(step)} />
          {capitalized(STATE_WORDS[step.state])}
          {step.result && step.result !== step.state && ` · ${stepResult(step)}`}
        </Fact>
        {step.gates && !step.inherited && (
          <Fact name={t("Gates")}>
            <GateChips step={step} />
          </Fact>
        )}
        {step.verdict && <Fact name={t("Verdict")}>{stepVerdict(step)}</Fact>}
        <Fact name={t("Started")}>{dateTime(step.started_at)}</Fact>
        {waitMs > 0 && <Fact name={t("Waited")}>{duration(waitMs)}</Fact>}
        {workMs > 0 && <Fact name={t("Took")}>{duration(workMs)}</Fact>}
        {step.cost_usd !== null && <Fact name={t("Cost")}>{exactMoney(step.cost_usd)}</Fact>}
        {detail?.usage && <Tokens usage={detail.usage} />}
      </Facts>
      <StepActions run={summary} step={step} />
      <ProblemNotice problem={error} />
      {step.checkpoint && (
        <Part title={t("Files changed")}>
          <Checkpoint run={run} id={step.checkpoint.id} />
        </Part>
      )}
      {nextCheckpoint && !summary.discarded && (
        <Rewind run={run} checkpoint={nextCheckpoint} isRunGoing={isGoing(summary)} />
      )}
      {detail && (
        <Contents detail={detail} textTitle={step.kind === "tool" ? t("Result") : t("Text")} />
      )}
    </>
  );
});

function Tokens({ usage }: { usage: Usage }) {
  return (
    <>
      <Fact name={t("Tokens")}>
        {t("{{input}} in, {{output}} out", {
          input: grouped(usage.input),
          output: grouped(usage.output),
        })}
      </Fact>
      <Fact name={t("Cache")}>
        {t("{{read}} read, {{written}} written", {
          read: grouped(usage.cache_read),
          written: grouped(usage.cache_write),
        })}
      </Fact>
    </>
  );
}

function Contents({ detail, textTitle }: { detail: StepDetail; textTitle: string }) {
  const proposed = detail.proposed === null ? "" : prettyJson(detail.proposed);
  const executed = detail.executed === null ? "" : prettyJson(detail.executed);
  return (
    <>
      {detail.parts.length > 0 && (
        <Part title={t("Commands of the line")}>
          <LineParts parts={detail.parts} />
        </Part>
      )}
      {detail.preview && (
        <Part title={detail.preview.kind === "question" ? t("Question") : t("Shown for approval")}>
          <CallPreview preview={detail.preview} />
        </Part>
      )}
      <TextPart
        title={proposed === executed ? t("Arguments") : t("Arguments proposed")}
        text={proposed}
      />
      {executed !== proposed && <TextPart title={t("Arguments executed")} text={executed} />}
      <TextPart title={t("Thinking", { context: "heading" })} text={detail.thinking} />
      <TextPart title={textTitle} text={detail.text} />
      {detail.rules.length > 0 && (
        <Part title={t("Deciding rules")}>
          <RuleList rules={detail.rules} open />
        </Part>
      )}
      <Part title={t("Events")}>
        <ol className="plain-list small">
          {detail.events.map((event) => (
            <li key={event.seq} className="truncate" title={event.text}>
              <code>{event.name}</code> <span className="muted">{event.text}</span>
            </li>
          ))}
        </ol>
      </Part>
    </>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="stack-tight">
      <h3 className="small muted">{title}</h3>
      {children}
    </div>
  );
}

function TextPart({ title, text }: { title: string; text: string }) {
  return (
    text && (
      <Part title={title}>
        <CodeBlock label={title} text={text} />
      </Part>
    )
  );
}

function StepActions({ run, step }: { run: RunSummary; step: Step }) {
  const [open, setOpen] = useState<"sent" | "fork">();
  const close = () => setOpen(undefined);
  const isInPlace = folderInPlace(run.setup.place) !== null;
  if (isConnected(run.setup.place)) return null;
  return (
    <div className="actions">
      {step.kind === "model" && !run.setup.agent && (
        <Button onClick={() => setOpen("sent")}>
          <ScrollText size={15} />
          {t("What the model was sent")}
        </Button>
      )}
      <Button disabled={isInPlace} onClick={() => setOpen("fork")}>
        <GitFork size={15} />
        {t("Fork from here")}
      </Button>
      {isInPlace && <p className="small muted">{t("A run in place has no copy to fork.")}</p>}
      {open === "sent" && <SentDialog run={run.id} step={step.index} onClose={close} />}
      {open === "fork" && <ForkDialog run={run} step={step.index} onClose={close} />}
    </div>
  );
}
