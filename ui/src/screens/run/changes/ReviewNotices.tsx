import type { Applied, RunSummary } from "@/api/generated";
import { refreshReview, useCommand } from "@/api/queries";
import { Button } from "@/components/Button";
import { Notice, ProblemNotice } from "@/components/Notice";
import { isGoing } from "@/features/runs/status";
import { plural, t } from "@/lib/text";
import { PathList } from "./PathGroup";

export function Outcome({
  of,
  applied,
  skipped,
  blocked = 0,
  undecided = 0,
}: Applied & { of: "apply" | "undo"; blocked?: number; undecided?: number }) {
  return (
    <Notice
      tone={skipped.length + blocked + undecided > 0 ? "amber" : "green"}
      title={
        of === "apply"
          ? plural(applied.length, "Applied {{count}} file", "Applied {{count}} files")
          : plural(applied.length, "Restored {{count}} file", "Restored {{count}} files")
      }
    >
      {blocked > 0 && (
        <p>
          {plural(
            blocked,
            "{{count}} file below cannot be applied.",
            "{{count}} files below cannot be applied.",
          )}
        </p>
      )}
      {undecided > 0 && (
        <p>
          {plural(
            undecided,
            "Left for you to choose below: {{count}} file.",
            "Left for you to choose below: {{count}} files.",
          )}
        </p>
      )}
      {skipped.length > 0 && (
        <>
          <p>{plural(skipped.length, "Skipped {{count}} file:", "Skipped {{count}} files:")}</p>
          <PathList entries={skipped} />
        </>
      )}
    </Notice>
  );
}

/** The folder is on another branch, or is not the one that was copied. */
export function FolderMismatch({ run, mismatch }: { run: RunSummary; mismatch: string }) {
  const accept = useCommand("accept_folder", () => refreshReview(run.id));
  return (
    <>
      <Notice
        tone="amber"
        title={mismatch}
        action={
          <Button
            disabled={isGoing(run) || accept.isPending}
            onClick={() => accept.mutate({ run: run.id })}
          >
            {t("Use the folder as it is")}
          </Button>
        }
      >
        <p>
          {t("Nothing is applied or undone until you put the folder back, or use it as it is.")}
        </p>
      </Notice>
      <ProblemNotice problem={accept.error} />
    </>
  );
}
