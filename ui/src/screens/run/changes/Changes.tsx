import { memo, useEffect, useState } from "react";
import type { MadeBranch, Problem, Review, RunSummary } from "@/api/generated";
import { refreshReview, useCommand } from "@/api/queries";
import { Button } from "@/components/Button";
import { Notice, ProblemNotice } from "@/components/Notice";
import { VisibleText } from "@/components/VisibleText";
import { isGoing } from "@/features/runs/status";
import { capitalized } from "@/lib/format";
import { plural, t } from "@/lib/text";
import { useScrollStop } from "@/lib/useScrollStop";
import { BranchCard } from "./BranchCard";
import { BranchDialog, branchVerb } from "./BranchDialog";
import { CommentBar } from "./CommentBar";
import { DiscardButton } from "./DiscardButton";
import { FileList } from "./FileList";
import { FolderMismatch, Outcome } from "./ReviewNotices";
import { isRoutine } from "./ticks";
import { useChoice } from "./useChoice";
import { useReviewPart } from "./useReviewPart";
import "./Changes.css";

type Props = { run: RunSummary; review?: Review; problem: Problem | null };

export const Changes = memo(function Changes({ run, review, problem }: Props) {
  const blocked = review?.files.filter((file) => file.obstacle) ?? [];
  const undecided = review?.files.filter((file) => !file.obstacle && file.needs_choice) ?? [];
  const routine = review?.files.filter(isRoutine) ?? [];
  // What needs a decision must not lie behind "Show more".
  const files = [...blocked, ...undecided, ...routine];
  const hasApplied = (review?.applied.length ?? 0) > 0;

  const branch = useReviewPart("branch_outlook", { run: run.id });
  const outlook = branch.data;
  const mayBranch = outlook?.refusal === null;
  const refusal = outlook?.refusal ?? branch.error?.message;
  const [isBranching, setBranching] = useState(false);
  // Only the answer to a commit has its note, and it is here before the outlook is read again.
  const [justMade, setJustMade] = useState<MadeBranch>();
  const made = justMade ?? outlook?.made;

  const choice = useChoice(run.id, files, mayBranch);
  const { chosen, applicable } = choice;
  const outcomeBox = useScrollStop<HTMLDivElement>();
  const apply = useCommand("apply", async () => {
    await refreshReview(run.id);
    // After an undo the same loss must be chosen anew.
    choice.forgetAccepted();
  });
  const undo = useCommand("undo_apply", () => {
    apply.reset();
    return refreshReview(run.id);
  });
  const discard = useCommand("discard", () => {
    forgetOutcome();
    return refreshReview(run.id);
  });

  function forgetOutcome() {
    apply.reset();
    undo.reset();
    setJustMade(undefined);
  }
  // An outcome speaks of the copy as it was, and the agent may change that again.
  // biome-ignore lint/correctness/useExhaustiveDependencies: see above
  useEffect(forgetOutcome, [run.steps, isGoing(run)]);

  const hindrances = [
    blocked.length > 0 &&
      plural(
        blocked.length,
        "{{count}} file cannot be applied.",
        "{{count}} files cannot be applied.",
      ),
    undecided.length > 0 &&
      plural(
        undecided.length,
        "{{count}} file would lose work of yours, and must be ticked singly.",
        "{{count}} files would lose work of yours, and must be ticked singly.",
      ),
  ];

  const isLocked = isGoing(run) || apply.isPending || discard.isPending || undo.isPending;
  const mayWrite = !isLocked && !review?.mismatch;
  const undoButton = review?.can_undo && (
    <Button disabled={!mayWrite} onClick={() => undo.mutate({ run: run.id })}>
      {review.undo_unfinished ? t("Finish the undo") : t("Undo apply")}
    </Button>
  );
  const barUndo = !review?.undo_unfinished && undoButton;
  const whenAtRest = barUndo
    ? t("Stop the run or let it finish to undo.")
    : t("Stop the run or let it finish to discard.");
  const discardButton = review && files.length + run.ignored_paths > 0 && (
    <DiscardButton
      run={run}
      review={review}
      disabled={isLocked}
      onDiscard={() => discard.mutate({ run: run.id })}
    />
  );

  const hasNews = chosen.some((file) => !file.on_branch);
  const branchButton = mayBranch && (
    <Button
      variant={hasNews || !made ? "primary" : undefined}
      disabled={isLocked || !(hasNews || hasApplied)}
      onClick={() => setBranching(true)}
    >
      {branchVerb(outlook)}
    </Button>
  );
  const lateBranchButton = hasApplied && branchButton;

  function applyChosen() {
    undo.reset();
    apply.mutate({ run: run.id, files: choice.reviewed(applicable) });
  }

  return (
    <>
      {files.length > 0 && (
        <div className="changes-bar actions">
          <label className="actions">
            <input
              type="checkbox"
              aria-label={t("All files")}
              disabled={!choice.hasOrdinary}
              checked={choice.isEverything}
              onChange={(event) => choice.tickAll(event.target.checked)}
            />
            {plural(files.length, "{{chosen}} of {{count}} file", "{{chosen}} of {{count}} files", {
              chosen: chosen.length,
            })}
          </label>
          <span className="changes-hint small muted">
            {isGoing(run)
              ? t("Stop the run or let it finish to apply or discard.")
              : hindrances.filter(Boolean).join(" ")}
          </span>
          {/* Unseen until it is known which there are, so that none moves under the pointer. */}
          <div className="actions" style={{ visibility: branch.isFetched ? undefined : "hidden" }}>
            {barUndo}
            {discardButton}
            <Button
              variant={mayBranch ? undefined : "primary"}
              disabled={!mayWrite || applicable.length === 0}
              onClick={applyChosen}
            >
              {plural(applicable.length, "Apply {{count}} file", "Apply {{count}} files")}
            </Button>
            {branchButton}
          </div>
        </div>
      )}
      {files.length === 0 && (barUndo || discardButton || lateBranchButton) && (
        <div className="changes-bar actions">
          {/* Away from where Apply was, so that a double click does not press them. */}
          {barUndo}
          {discardButton}
          <span className="changes-hint small muted">
            {isGoing(run)
              ? whenAtRest
              : barUndo && t("The last Apply can be taken back in your folder.")}
          </span>
          {lateBranchButton}
        </div>
      )}
      <div className="changes-outcome stack-tight" ref={outcomeBox}>
        {review?.mismatch && <FolderMismatch run={run} mismatch={review.mismatch} />}
        {review?.undo_unfinished && (
          <Notice tone="amber" title={t("An undo was cut short")} action={undoButton}>
            <p>
              {t(
                "Your folder may still hold part of that Apply. A new Apply finishes the undo first.",
              )}
            </p>
          </Notice>
        )}
        <ProblemNotice problem={undo.error ?? apply.error ?? discard.error ?? problem} />
        {apply.data && (
          <Outcome
            of="apply"
            blocked={blocked.length}
            undecided={undecided.length}
            {...apply.data}
          />
        )}
        {undo.data && <Outcome of="undo" {...undo.data} />}
      </div>
      {review ? (
        <FileList
          run={run}
          review={review}
          files={files}
          choice={choice}
          isLocked={isLocked}
          head={made && <BranchCard made={made} isNew={made === justMade} />}
          foot={
            refusal &&
            files.length > 0 && (
              <p className="small muted">
                {t("No branch can be made.")} <VisibleText text={capitalized(refusal)} />
              </p>
            )
          }
        />
      ) : (
        <p className="changes-list scroll-pane muted">
          {!problem && t("Comparing the working copy…")}
        </p>
      )}
      <CommentBar run={run.id} />
      {isBranching && outlook && (
        <BranchDialog
          run={run.id}
          outlook={outlook}
          files={files}
          choice={choice}
          hasApplied={hasApplied}
          onMade={setJustMade}
          onClose={() => setBranching(false)}
        />
      )}
    </>
  );
});
