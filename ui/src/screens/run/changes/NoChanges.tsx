import { FileDiff } from "lucide-react";
import type { RunSummary } from "../../../api/generated";
import { EmptyState } from "../../../components/EmptyState";
import { isGoing } from "../../../features/runs/status";
import { count } from "../../../lib/format";

/** `ignored` counts caches too, which the run's own `ignored_paths` does not. */
export function NoChanges({ run, ignored }: { run: RunSummary; ignored: number }) {
  if (isGoing(run) && ignored === 0)
    return (
      <EmptyState icon={FileDiff} title="No changes yet">
        Files show up here as the agent edits its copy.
      </EmptyState>
    );
  if (run.discarded && ignored === 0)
    return (
      <EmptyState icon={FileDiff} title="Changes discarded">
        The working copy was deleted.
      </EmptyState>
    );
  if (run.applied_files > 0 && run.ignored_paths === 0) {
    return (
      <EmptyState icon={FileDiff} title="Nothing left to review">
        {count(run.applied_files, "file")} went to your folder.
      </EmptyState>
    );
  }
  if (ignored > 0 || run.ignored_paths > 0)
    return (
      <EmptyState
        icon={FileDiff}
        title={run.applied_files > 0 ? "Only ignored files are left" : "Only ignored files"}
      >
        The agent wrote {count(ignored || run.ignored_paths, "path")} that ignore rules cover.
        Choose what to apply under Ignored, below.
      </EmptyState>
    );
  return (
    <EmptyState icon={FileDiff} title="No changes">
      The agent left its copy as it found it.
    </EmptyState>
  );
}
