import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { memo } from "react";
import type { Approval, RunSummary, Step } from "@/api/generated";
import { useTildePath } from "@/api/queries";
import { call } from "@/api/transport";
import { Button } from "@/components/Button";
import { CodeBlock } from "@/components/CodeBlock";
import { Fact, Facts } from "@/components/Facts";
import { ProblemNotice } from "@/components/Notice";
import { ScrollBox } from "@/components/ScrollBox";
import { VisibleText } from "@/components/VisibleText";
import { useQuestions } from "@/features/approval/useAnswer";
import { agentLabel } from "@/features/runs/agents";
import { stepTitle } from "@/features/runs/stepWords";
import { dateTime, grouped, policyName, prettyJson } from "@/lib/format";
import { t } from "@/lib/text";
import { PlaceFacts } from "../PlaceFacts";
import type { Selection } from "../selection";
import { OpenQuestions } from "./OpenQuestions";
import { StepDetails } from "./StepDetails";
import "./SidePanel.css";

type Props = {
  run: RunSummary;
  steps: Step[];
  approvals: Approval[];
  selection?: Selection;
  onClose: () => void;
};

export const SidePanel = memo(function SidePanel({
  run,
  steps,
  approvals,
  selection,
  onClose,
}: Props) {
  const questions = useQuestions(approvals);
  const isAsking = questions.some(({ approval }) => approval.run === run.id);
  const step = selection?.kind === "step" ? steps[selection.index] : undefined;
  const isIdle = !isAsking && !selection;

  return (
    <aside className="side-panel" aria-label={t("Side panel")} data-idle={isIdle}>
      {isAsking && <OpenQuestions run={run.id} questions={questions} />}
      {selection && (
        <ScrollBox
          key={JSON.stringify(selection)}
          label={t("Details")}
          className="side-panel-details stack"
        >
          <div className="spread">
            <h2 className="truncate">
              {selection.kind === "event" ? selection.name : step && stepTitle(step)}
            </h2>
            <Button variant="quiet" aria-label={t("Close details")} onClick={onClose}>
              <X size={16} />
            </Button>
          </div>
          {step && (
            <StepDetails
              summary={run}
              step={step}
              nextCheckpoint={checkpointFrom(step.index, steps)}
            />
          )}
          {selection.kind === "event" && <EventDetails run={run.id} seq={selection.seq} />}
        </ScrollBox>
      )}
      {isIdle && <RunFacts run={run} />}
    </aside>
  );
});

const checkpointFrom = (first: number, steps: Step[]) =>
  steps.find(({ index, checkpoint }) => index >= first && checkpoint)?.checkpoint?.id;

function EventDetails({ run, seq }: { run: string; seq: number }) {
  const { data: json, error } = useQuery({
    queryKey: ["event", run, seq],
    queryFn: () => call("event", { run, seq }).then(prettyJson),
    gcTime: 0,
  });
  return json ? <CodeBlock label={t("Event")} text={json} /> : <ProblemNotice problem={error} />;
}

function RunFacts({ run }: { run: RunSummary }) {
  const withTilde = useTildePath();
  const { workspace, agent, model_id, policies } = run.setup;
  return (
    <div className="side-panel-details stack">
      <h2>{t("About this run")}</h2>
      <Facts>
        <Fact name={t("Folder")}>
          <VisibleText text={withTilde(workspace)} />
        </Fact>
        {agent && <Fact name={t("Agent")}>{agentLabel(agent)}</Fact>}
        <Fact name={t("Model")}>{model_id || t("Not reported")}</Fact>
        <Fact name={t("Policy")}>{policies.map(policyName).join(", ")}</Fact>
        <PlaceFacts setup={run.setup} />
        <Fact name={t("Started")}>{dateTime(run.created_at)}</Fact>
        <Fact name={t("Replies")}>{grouped(run.steps)}</Fact>
        <Fact name={t("Id")}>
          <code>{run.id}</code>
        </Fact>
      </Facts>
      <p className="small muted">
        {t("Select a step to see its details. Requests for approval appear here too.")}
      </p>
    </div>
  );
}
