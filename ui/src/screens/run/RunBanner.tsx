import type { RunSummary } from "@/api/generated";
import { Button } from "@/components/Button";
import { Notice } from "@/components/Notice";
import { ResumeBanner } from "@/features/resume/ResumeBanner";
import { awaitsReview, describeUnapplied, isOnBranch } from "@/features/runs/status";
import { navigate, type RunTab, runHref } from "@/lib/route";
import { t } from "@/lib/text";
import { OnBranchNotice } from "./OnBranchNotice";

/** The next thing to do with a run that is not going. */
export function RunBanner({ run, tab }: { run: RunSummary; tab: RunTab }) {
  if (run.status === "paused" || run.status === "failed") return <ResumeBanner run={run} />;
  if (!run.ending || tab === "changes") return null;
  // The digest leads to changed files and to the branch itself.
  if (tab === "digest" && (run.changes.files > 0 || isOnBranch(run))) return null;
  if (isOnBranch(run))
    return (
      <div data-banner={run.status}>
        <OnBranchNotice run={run} />
      </div>
    );
  if (!awaitsReview(run)) return null;

  const isDone = run.status === "done";
  const changes = describeUnapplied(run.changes.files, run.ignored_paths);
  return (
    <div data-banner={run.status}>
      <Notice
        tone={isDone ? "green" : "grey"}
        title={isDone ? t("The agent has finished") : t("The run was stopped")}
        action={
          <Button variant="primary" onClick={() => navigate(runHref(run.id, "changes"))}>
            {t("Review changes")}
          </Button>
        }
      >
        <p>
          {run.branch
            ? t("{{changes}} in the working copy, not yet on the branch.", { changes })
            : t("{{changes}} in the working copy, not yet in your folder.", { changes })}
        </p>
      </Notice>
    </div>
  );
}
