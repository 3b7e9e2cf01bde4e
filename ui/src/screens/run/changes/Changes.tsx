import { memo, useEffect, useState } from "react";
import type { Problem, Review, RunSummary } from "@/api/generated";
import { refreshReview, useCommand } from "@/api/queries";
import { Button } from "@/components/Button";
import { Notice, ProblemNotice } from "@/components/Notice";
import { isGoing } from "@/features/runs/status";
import { count } from "@/lib/format";
import { useDraft } from "@/lib/useDraft";
import { useScrollStop } from "@/lib/useScrollStop";
import { DiscardButton } from "./DiscardButton";
import { FileCard } from "./FileCard";
import { IgnoredGroup } from "./IgnoredGroup";
import { NoChanges } from "./NoChanges";
import { PathGroup } from "./PathGroup";
import { FolderMismatch, Outcome } from "./ReviewNotices";
import { EVERYTHING, isRoutine, tick, tickAll, tickedFiles } from "./ticks";
import "./Changes.css";

const FILES_AT_A_TIME = 200;
const FILES_OPEN_AT_FIRST = 20;

type Props = { run: RunSummary; review?: Review; problem: Problem | null };

export const Changes = memo(function Changes({ run, review, problem }: Props) {
  const [ticks, setTicks] = useDraft(`ticks:${run.id}`, EVERYTHING);
  const [limit, setLimit] = useState(FILES_AT_A_TIME);
  const outcomeBox = useScrollStop<HTMLDivElement>();
  const listBox = useScrollStop<HTMLDivElement>();
  const apply = useCommand("apply", async () => {
    await refreshReview(run.id);
    // After an undo the same loss must be chosen anew.
    setTicks((current) => ({ ...current, accepted: [] }));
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
  }
  // An outcome speaks of the copy as it was, and the agent may change that again.
  // biome-ignore lint/correctness/useExhaustiveDependencies: see above
  useEffect(forgetOutcome, [run.steps, isGoing(run)]);

  const blocked = review?.files.filter((file) => file.obstacle) ?? [];
  const undecided = review?.files.filter((file) => !file.obstacle && file.needs_choice) ?? [];
  const routine = review?.files.filter(isRoutine) ?? [];
  // What needs a decision must not lie behind "Show more".
  const files = [...blocked, ...undecided, ...routine];
  const chosen = tickedFiles(files, ticks);
  const ticked = new Set(chosen);
  const leftOut = review?.left_out ?? [];

  const hindrances = [
    blocked.length > 0 && `${count(blocked.length, "file")} cannot be applied.`,
    undecided.length > 0 &&
      `${count(undecided.length, "file")} would lose work of yours, and must be ticked singly.`,
  ];

  const isLocked = isGoing(run) || apply.isPending || discard.isPending || undo.isPending;
  const mayWrite = !isLocked && !review?.mismatch;
  const undoButton = review?.can_undo && (
    <Button disabled={!mayWrite} onClick={() => undo.mutate({ run: run.id })}>
      {review.undo_unfinished ? "Finish the undo" : "Undo apply"}
    </Button>
  );
  const barUndo = !review?.undo_unfinished && undoButton;
  const discardButton = review && files.length + run.ignored_paths > 0 && (
    <DiscardButton
      run={run}
      review={review}
      disabled={isLocked}
      onDiscard={() => discard.mutate({ run: run.id })}
    />
  );

  function applyChosen() {
    undo.reset();
    apply.mutate({ run: run.id, files: chosen.map(({ path, digest }) => ({ path, digest })) });
  }

  return (
    <>
      {files.length > 0 && (
        <div className="changes-bar actions">
          <label className="actions">
            <input
              type="checkbox"
              aria-label="All files"
              disabled={routine.length === 0}
              checked={routine.length > 0 && routine.every((file) => ticked.has(file))}
              onChange={(event) => setTicks(tickAll(ticks, files, event.target.checked))}
            />
            {chosen.length} of {count(files.length, "file")}
          </label>
          <span className="changes-hint small muted">
            {isGoing(run)
              ? "Stop the run or let it finish to apply or discard."
              : hindrances.filter(Boolean).join(" ")}
          </span>
          <div className="actions">
            {barUndo}
            {discardButton}
            <Button
              variant="primary"
              disabled={!mayWrite || chosen.length === 0}
              onClick={applyChosen}
            >
              Apply {count(chosen.length, "file")}
            </Button>
          </div>
        </div>
      )}
      {files.length === 0 && (barUndo || discardButton) && (
        <div className="changes-bar actions">
          {/* Away from where Apply was, so that a double click does not press them. */}
          {barUndo}
          {discardButton}
          <span className="changes-hint small muted">
            {isGoing(run)
              ? `Stop the run or let it finish to ${barUndo ? "undo" : "discard"}.`
              : barUndo && "The last Apply can be taken back in your folder."}
          </span>
        </div>
      )}
      <div className="changes-outcome stack-tight" ref={outcomeBox}>
        {review?.mismatch && <FolderMismatch run={run} mismatch={review.mismatch} />}
        {review?.undo_unfinished && (
          <Notice tone="amber" title="An undo was cut short" action={undoButton}>
            <p>
              Your folder may still hold part of that Apply. A new Apply finishes the undo first.
            </p>
          </Notice>
        )}
        <ProblemNotice problem={undo.error ?? apply.error ?? discard.error ?? problem} />
        {apply.data && (
          <Outcome
            verb="Applied"
            blocked={blocked.length}
            undecided={undecided.length}
            {...apply.data}
          />
        )}
        {undo.data && <Outcome verb="Restored" {...undo.data} />}
      </div>
      <div className="changes-list scroll-pane stack" ref={listBox}>
        {!review && !problem && <p className="muted">Comparing the working copy…</p>}
        {review && files.length === 0 && <NoChanges run={run} ignored={review.ignored.length} />}
        {files.slice(0, limit).map((file, index) => (
          <FileCard
            key={file.path}
            run={run.id}
            file={file}
            mayStartOpen={index < FILES_OPEN_AT_FIRST}
            isTicked={ticked.has(file)}
            onTick={(isTicked) => setTicks(tick(ticks, file, isTicked))}
          />
        ))}
        {files.length > limit && (
          <Button onClick={() => setLimit(limit + FILES_AT_A_TIME)}>
            Show more ({count(files.length - limit, "file")} not shown)
          </Button>
        )}
        {review && <IgnoredGroup run={run} review={review} />}
        <PathGroup
          title="Kept from the agent"
          explanation="Paths that policy forbids it to read. They are not in the working copy."
          entries={leftOut.filter(({ forbidden }) => forbidden)}
        />
        <PathGroup
          title="Left out"
          explanation="Paths that are not part of the working copy or its diff."
          entries={leftOut.filter(({ forbidden }) => !forbidden)}
        />
      </div>
    </>
  );
});
