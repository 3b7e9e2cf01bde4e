import type { RunSummary } from "../../../api/generated";
import { refresh, useCommand } from "../../../api/queries";
import { Button } from "../../../components/Button";
import { Notice, ProblemNotice } from "../../../components/Notice";
import { VisibleText } from "../../../components/VisibleText";
import { isGoing } from "../../../features/runs/status";

/** The folder is on another branch, or is not the one that was copied. */
export function FolderMismatch({ run, mismatch }: { run: RunSummary; mismatch: string }) {
  const accept = useCommand("accept_folder", () => refresh("review", run.id));
  return (
    <>
      <Notice
        tone="amber"
        title={<VisibleText text={mismatch} />}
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
