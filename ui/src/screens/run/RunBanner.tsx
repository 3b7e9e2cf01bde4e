import type { RunSummary } from "@/api/generated";
import { Button } from "@/components/Button";
import { Notice } from "@/components/Notice";
import { ResumeBanner } from "@/features/resume/ResumeBanner";
import { awaitsReview, describeUnapplied } from "@/features/runs/status";
import { navigate, type RunTab, runHref } from "@/lib/route";

/** The next thing to do with a run that is not going. */
export function RunBanner({ run, tab }: { run: RunSummary; tab: RunTab }) {
  if (run.status === "paused" || run.status === "failed") return <ResumeBanner run={run} />;
  if (!run.ending || !awaitsReview(run) || tab === "changes") return null;
  // The digest offers the review of changed files itself.
  if (tab === "digest" && run.changes.files > 0) return null;

  const isDone = run.status === "done";
  return (
    <div data-banner={run.status}>
      <Notice
        tone={isDone ? "green" : "grey"}
        title={isDone ? "The agent has finished" : "The run was stopped"}
        action={
          <Button variant="primary" onClick={() => navigate(runHref(run.id, "changes"))}>
            Review changes
          </Button>
        }
      >
        <p>
          {describeUnapplied(run.changes.files, run.ignored_paths)} in the working copy, not yet in
          your folder.
        </p>
      </Notice>
    </div>
  );
}
