import { FileDiff, FolderPen } from "lucide-react";
import type { RunSummary } from "@/api/generated";
import { EmptyState } from "@/components/EmptyState";
import { VisibleCode } from "@/components/VisibleText";
import { isGoing } from "@/features/runs/status";
import { count } from "@/lib/format";

/** `ignored` counts caches too, which the run's own `ignored_paths` does not. */
export function NoChanges({ run, ignored }: { run: RunSummary; ignored: number }) {
  const { title, text } = explain(run, ignored);
  return (
    <EmptyState icon={FileDiff} title={title}>
      {text}
    </EmptyState>
  );
}

function explain(run: RunSummary, ignored: number) {
  if (isGoing(run) && ignored === 0)
    return { title: "No changes yet", text: "Files show up here as the agent edits its copy." };
  if (run.discarded && ignored === 0)
    return { title: "Changes discarded", text: "The working copy was deleted." };
  if (run.applied_files > 0 && run.ignored_paths === 0)
    return {
      title: "Nothing left to review",
      text: `${count(run.applied_files, "file")} went to your folder.`,
    };
  if (ignored > 0 || run.ignored_paths > 0)
    return {
      title: run.applied_files > 0 ? "Only ignored files are left" : "Only ignored files",
      text:
        `The agent wrote ${count(ignored || run.ignored_paths, "path")} that ignore rules cover. ` +
        `Choose what to apply under Ignored, below.`,
    };
  return { title: "No changes", text: "The agent left its copy as it found it." };
}

export function InPlace({ folder }: { folder: string }) {
  return (
    <EmptyState icon={FolderPen} title="Nothing to apply or undo">
      This run works directly on the files in <VisibleCode text={folder} />. Each change takes
      effect at once, and Paddock keeps no copy.
    </EmptyState>
  );
}
