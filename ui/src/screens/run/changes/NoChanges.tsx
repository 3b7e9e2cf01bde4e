import { FileDiff, FolderPen } from "lucide-react";
import type { RunSummary } from "@/api/generated";
import { EmptyState } from "@/components/EmptyState";
import { VisibleCode } from "@/components/VisibleText";
import { isGoing } from "@/features/runs/status";
import { rich } from "@/lib/richText";
import { plural, t } from "@/lib/text";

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
    return {
      title: t("No changes yet"),
      text: t("Files show up here as the agent edits its copy."),
    };
  if (run.discarded && ignored === 0)
    return { title: t("Changes discarded"), text: t("The working copy was deleted.") };
  if (run.applied_files > 0 && run.ignored_paths === 0)
    return {
      title: t("Nothing left to review"),
      text: plural(
        run.applied_files,
        "{{count}} file went to your folder.",
        "{{count}} files went to your folder.",
      ),
    };
  if (ignored > 0 || run.ignored_paths > 0)
    return {
      title: run.applied_files > 0 ? t("Only ignored files are left") : t("Only ignored files"),
      text: plural(
        ignored || run.ignored_paths,
        "The agent wrote {{count}} path that ignore rules cover. Choose what to apply under Ignored, below.",
        "The agent wrote {{count}} paths that ignore rules cover. Choose what to apply under Ignored, below.",
      ),
    };
  return { title: t("No changes"), text: t("The agent left its copy as it found it.") };
}

export function InPlace({ folder }: { folder: string }) {
  return (
    <EmptyState icon={FolderPen} title={t("Nothing to apply or undo")}>
      {rich(
        "This run works directly on the files in {{folder}}. Each change takes effect at once, and Paddock keeps no copy.",
        { folder: <VisibleCode text={folder} /> },
      )}
    </EmptyState>
  );
}
