import type { ConflictSides, FileChange, RunSummary } from "@/api/generated";
import { refreshReview, useCommand } from "@/api/queries";
import { Button } from "@/components/Button";
import { DiffView } from "@/components/DiffView";
import { Notice, ProblemNotice } from "@/components/Notice";
import { count } from "@/lib/format";
import { CommentedDiff } from "./CommentedDiff";
import "./Conflict.css";

type Props = { run: string; file: FileChange; sides: ConflictSides; isLocked: boolean };

export function Conflict({ run, file: { path, digest }, sides, isLocked }: Props) {
  const resolve = useCommand("resolve_conflict", () => refreshReview(run));
  const button = (choice: "mine" | "agents" | "both", label: string) => (
    <Button
      disabled={isLocked || resolve.isPending}
      onClick={() => resolve.mutate({ run, file: { path, digest }, choice })}
    >
      {label}
    </Button>
  );
  return (
    <>
      <div className="conflict-choice stack-tight">
        <div className="actions">
          {button("mine", "Use mine")}
          {button("agents", "Use the agent's")}
          {sides.is_text && button("both", "Keep both")}
          <span className="small muted">
            {sides.is_text && "For the lines that you both changed. "}
            Your folder stays as it is until you apply.
          </span>
        </div>
        <ProblemNotice problem={resolve.error} />
      </div>
      <div className="conflict-sides">
        <div>
          <p className="conflict-side small">Your change</p>
          <DiffView path={`${path} in your folder`} diff={sides.mine} />
        </div>
        <div>
          <p className="conflict-side small">The agent's change</p>
          <CommentedDiff run={run} path={path} diff={sides.agents} />
        </div>
      </div>
    </>
  );
}

type HandOverProps = { run: RunSummary; conflicts: number; isLocked: boolean };

export function HandOver({ run, conflicts, isLocked }: HandOverProps) {
  const handOver = useCommand("hand_over_conflicts", () => refreshReview(run.id));
  return (
    <>
      <Notice
        tone="amber"
        title={`${count(conflicts, "file")} in conflict with your folder`}
        action={
          <Button
            disabled={isLocked || handOver.isPending}
            onClick={() => handOver.mutate({ run: run.id })}
          >
            Hand to the agent
          </Button>
        }
      >
        <p>Choose a side below, or let the agent merge the two in its copy.</p>
      </Notice>
      <ProblemNotice problem={handOver.error} />
    </>
  );
}
