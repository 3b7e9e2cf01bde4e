import { X } from "lucide-react";
import { memo } from "react";
import type { Approval, RunSummary, Step } from "../../../api/generated";
import { Button } from "../../../components/Button";
import { ScrollBox } from "../../../components/ScrollBox";
import { ApprovalCard } from "../../../features/approval/ApprovalCard";
import { useQuestions } from "../../../features/approval/useAnswer";
import type { Selection } from "../selection";
import { EventDetails } from "./EventDetails";
import { RunFacts } from "./RunFacts";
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
  const place = questions.findIndex(({ approval }) => approval.run === run.id);
  const { approval, isGone } = questions[place] ?? {};
  const step = selection?.kind === "step" ? steps[selection.index] : undefined;
  const isIdle = !approval && !selection;

  return (
    <aside className="side-panel" aria-label="Side panel" data-idle={isIdle}>
      {approval && (
        <div key={approval.id} className="side-panel-approval">
          <ApprovalCard
            approval={approval}
            position={place + 1}
            total={questions.length}
            isGone={isGone}
          />
        </div>
      )}
      {selection && (
        <ScrollBox
          key={JSON.stringify(selection)}
          label="Details"
          className="side-panel-details stack"
        >
          <div className="spread">
            <h2 className="truncate">
              {selection.kind === "event" ? selection.name : step?.title}
            </h2>
            <Button variant="quiet" aria-label="Close details" onClick={onClose}>
              <X size={16} aria-hidden />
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
