import { FileDiff } from "lucide-react";
import { memo, useEffect, useEffectEvent, useState } from "react";
import type { Applied, Problem, Review, RunSummary } from "../../../api/generated";
import { refresh, useCommand } from "../../../api/queries";
import { Button } from "../../../components/Button";
import { Confirm } from "../../../components/Confirm";
import { EmptyState } from "../../../components/EmptyState";
import { Notice, ProblemNotice } from "../../../components/Notice";
import { count } from "../../../lib/format";
import { isGoing } from "../../../lib/status";
import { useDraft } from "../../../lib/useDraft";
import { useScrollStop } from "../../../lib/useScrollStop";
import { FileCard } from "./FileCard";
import { IgnoredGroup } from "./IgnoredGroup";
import { PathGroup, PathList } from "./PathGroup";
import "./Changes.css";

const FILES_AT_A_TIME = 200;
const FILES_OPEN_AT_FIRST = 20;

type Props = { run: RunSummary; review?: Review; problem: Problem | null };

export const Changes = memo(function Changes({ run, review, problem }: Props) {
  const [unticked, setUnticked] = useDraft<string[]>(`unticked:${run.id}`, []);
  const [limit, setLimit] = useState(FILES_AT_A_TIME);
  const outcomeBox = useScrollStop<HTMLDivElement>();
  const listBox = useScrollStop<HTMLDivElement>();
  const apply = useCommand("apply", () => refresh("review", run.id));
  const undo = useCommand("undo_apply", () => {
    apply.reset();
    return refresh("review", run.id);
  });
  const discard = useCommand("discard", () => {
    apply.reset();
    undo.reset();
    return refresh("review", run.id);
  });

  // An outcome speaks of the copy as it was, and the agent may change that again.
  const forgetOutcome = useEffectEvent(() => {
    apply.reset();
    undo.reset();
  });
  const progress = `${run.steps} ${isGoing(run)}`;
  // biome-ignore lint/correctness/useExhaustiveDependencies: see above
  useEffect(() => forgetOutcome(), [progress]);

  const blocked = review?.files.filter((file) => file.obstacle) ?? [];
  const applicable = review?.files.filter((file) => !file.obstacle) ?? [];
  // What needs a decision must not lie behind "Show more".
  const files = [...blocked, ...applicable];
  const leftAlone = new Set(unticked);

  const chosen = applicable.filter((file) => !leftAlone.has(file.path));
  const isLocked = isGoing(run) || apply.isPending || discard.isPending || undo.isPending;
  const undoButton = review?.can_undo && (
    <Button disabled={isLocked} onClick={() => undo.mutate({ run: run.id })}>
      Undo apply
    </Button>
  );

  function applyChosen() {
    undo.reset();
    apply.mutate({ run: run.id, files: chosen.map(({ path, digest }) => ({ path, digest })) });
  }

  return (
    <>
      {files.length > 0 && (
        <div className="changes-bar">
          <label className="actions">
            <input
              type="checkbox"
              aria-label="All files"
              disabled={applicable.length === 0}
              checked={chosen.length > 0 && chosen.length === applicable.length}
              onChange={(event) =>
                setUnticked(event.target.checked ? [] : files.map(({ path }) => path))
              }
            />
            {chosen.length} of {count(files.length, "file")}
          </label>
          <span className="changes-hint small muted">
            {isGoing(run)
              ? "Stop the run or let it finish to apply or discard."
              : blocked.length > 0 && `${count(blocked.length, "file")} cannot be applied.`}
          </span>
          <div className="actions">
            {undoButton}
            <Confirm
              title="Discard the changes?"
              consequence={`The working copy is deleted, with everything that you have not applied. Your folder stays as it is${review?.can_undo ? ", and what you applied earlier can no longer be undone" : ""}.`}
              verb="Discard changes"
              onConfirm={() => discard.mutate({ run: run.id })}
            >
              <Button disabled={isLocked}>Discard</Button>
            </Confirm>
            <Button
              variant="primary"
              disabled={isLocked || chosen.length === 0}
              onClick={applyChosen}
            >
              Apply {count(chosen.length, "file")}
            </Button>
          </div>
        </div>
      )}
      {files.length === 0 && undoButton && (
        <div className="changes-bar">
          {/* Away from where Apply was, so that a double click does not undo it. */}
          {undoButton}
          <span className="changes-hint small muted">
            {isGoing(run)
              ? "Stop the run or let it finish to undo."
              : "The last Apply can be taken back in your folder."}
          </span>
        </div>
      )}
      <div className="changes-outcome stack-tight" ref={outcomeBox}>
        <ProblemNotice problem={undo.error ?? apply.error ?? discard.error ?? problem} />
        {apply.data && <Outcome verb="Applied" blocked={blocked.length} {...apply.data} />}
        {undo.data && <Outcome verb="Restored" {...undo.data} />}
      </div>
      <div className="changes-list stack" ref={listBox}>
        {!review && !problem && <p className="muted">Comparing the working copy…</p>}
        {review && files.length === 0 && <NoChanges run={run} ignored={review.ignored.length} />}
        {files.slice(0, limit).map((file, index) => (
          <FileCard
            key={file.path}
            file={file}
            mayStartOpen={index < FILES_OPEN_AT_FIRST}
            isTicked={!file.obstacle && !leftAlone.has(file.path)}
            onTick={(isTicked) =>
              setUnticked(
                isTicked ? unticked.filter((path) => path !== file.path) : [...unticked, file.path],
              )
            }
          />
        ))}
        {files.length > limit && (
          <Button onClick={() => setLimit(limit + FILES_AT_A_TIME)}>
            Show more ({count(files.length - limit, "file")} not shown)
          </Button>
        )}
        {review && <IgnoredGroup run={run} review={review} />}
        <PathGroup
          title="Left out"
          explanation="Paths that are not part of the working copy or its diff."
          entries={review?.left_out ?? []}
        />
      </div>
    </>
  );
});

function Outcome({
  verb,
  applied,
  skipped,
  blocked = 0,
}: Applied & { verb: string; blocked?: number }) {
  return (
    <Notice
      tone={skipped.length + blocked > 0 ? "amber" : "green"}
      title={`${verb} ${count(applied.length, "file")}`}
    >
      {blocked > 0 && <p>{count(blocked, "file")} below cannot be applied.</p>}
      {skipped.length > 0 && (
        <>
          <p>Skipped {count(skipped.length, "file")}:</p>
          <PathList entries={skipped} />
        </>
      )}
    </Notice>
  );
}

function NoChanges({ run, ignored }: { run: RunSummary; ignored: number }) {
  if (isGoing(run))
    return (
      <EmptyState icon={FileDiff} title="No changes yet">
        Files show up here as the agent edits its copy.
      </EmptyState>
    );
  if (run.discarded)
    return (
      <EmptyState icon={FileDiff} title="Changes discarded">
        The working copy was deleted.
      </EmptyState>
    );
  if (run.applied_files > 0) {
    return (
      <EmptyState icon={FileDiff} title="Nothing left to review">
        {count(run.applied_files, "file")} went to your folder.
      </EmptyState>
    );
  }
  if (ignored > 0)
    return (
      <EmptyState icon={FileDiff} title="Only ignored files">
        The agent wrote {count(ignored, "path")} that ignore rules cover. Choose what to apply under
        Ignored, below.
      </EmptyState>
    );
  return (
    <EmptyState icon={FileDiff} title="No changes">
      The agent left its copy as it found it.
    </EmptyState>
  );
}
