import type { ConflictSides, FileChange, RunSummary } from "@/api/generated";
import { refreshReview, useCommand } from "@/api/queries";
import { Button } from "@/components/Button";
import { DiffView } from "@/components/DiffView";
import { Notice, ProblemNotice } from "@/components/Notice";
import { plural, t } from "@/lib/text";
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
          {button("mine", t("Use mine"))}
          {button("agents", t("Use the agent's"))}
          {sides.is_text && button("both", t("Keep both"))}
          <span className="small muted">
            {sides.is_text && `${t("For the lines that you both changed.")} `}
            {t("Your folder stays as it is until you apply.")}
          </span>
        </div>
        <ProblemNotice problem={resolve.error} />
      </div>
      <div className="conflict-sides">
        <div>
          <p className="conflict-side small">{t("Your change")}</p>
          <DiffView path={t("{{path}} in your folder", { path })} diff={sides.mine} />
        </div>
        <div>
          <p className="conflict-side small">{t("The agent's change")}</p>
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
        title={plural(
          conflicts,
          "{{count}} file in conflict with your folder",
          "{{count}} files in conflict with your folder",
        )}
        action={
          <Button
            disabled={isLocked || handOver.isPending}
            onClick={() => handOver.mutate({ run: run.id })}
          >
            {t("Hand to the agent")}
          </Button>
        }
      >
        <p>{t("Choose a side below, or let the agent merge the two in its copy.")}</p>
      </Notice>
      <ProblemNotice problem={handOver.error} />
    </>
  );
}
