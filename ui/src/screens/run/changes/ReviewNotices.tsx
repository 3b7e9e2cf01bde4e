import type { Applied, RunSummary } from "@/api/generated";
import { refreshReview, useCommand } from "@/api/queries";
import { Button } from "@/components/Button";
import { Notice, ProblemNotice } from "@/components/Notice";
import { isGoing } from "@/features/runs/status";
import { count } from "@/lib/format";
import { PathList } from "./PathGroup";

export function Outcome({
  verb,
  applied,
  skipped,
  blocked = 0,
  undecided = 0,
}: Applied & { verb: string; blocked?: number; undecided?: number }) {
  return (
    <Notice
      tone={skipped.length + blocked + undecided > 0 ? "amber" : "green"}
      title={`${verb} ${count(applied.length, "file")}`}
    >
      {blocked > 0 && <p>{count(blocked, "file")} below cannot be applied.</p>}
      {undecided > 0 && <p>Left for you to choose below: {count(undecided, "file")}.</p>}
      {skipped.length > 0 && (
        <>
          <p>Skipped {count(skipped.length, "file")}:</p>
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
            Use the folder as it is
          </Button>
        }
      >
        <p>Nothing is applied or undone until you put the folder back, or use it as it is.</p>
      </Notice>
      <ProblemNotice problem={accept.error} />
    </>
  );
}
