import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useRef } from "react";
import type { ChangeCount, Review, RunView } from "@/api/generated";
import { refreshReview } from "@/api/queries";
import { call } from "@/api/transport";
import { isGoing } from "@/features/runs/status";
import { folderInPlace } from "@/features/sandbox/places";
import { coalesce } from "@/lib/coalesce";

/** A review walks the whole working copy. */
const REVIEW_GAP_MS = 1500;

const NO_COPY: Review = {
  files: [],
  ignored: [],
  included: [],
  left_out: [],
  can_undo: false,
  undo_unfinished: false,
  mismatch: null,
  applied: [],
  has_earlier_review: false,
};

/**
 * The run's changes.
 * Unless the run is going, the summary has their counts, so they are only fetched to be shown.
 */
export function useReview({ summary: run, steps }: RunView, isShown: boolean) {
  const lastTool = steps.findLast(
    (step) => step.gates?.sandbox === "passed" && step.ended_at !== null,
  )?.index;
  const isPrepared = run.status !== "running" || run.activity !== "preparing" || run.steps > 0;
  const hasCopy = isPrepared && folderInPlace(run.setup.place) === null;
  const { data: review, error: problem } = useQuery({
    queryKey: ["review", run.id],
    queryFn: () => (hasCopy ? call("review", { run: run.id }) : NO_COPY),
    enabled: isShown || (isGoing(run) && lastTool !== undefined),
    gcTime: 0,
  });

  const lookAgain = useMemo(() => coalesce(() => refreshReview(run.id), REVIEW_GAP_MS), [run.id]);
  const revision = `${lastTool} ${run.approvals.length} ${hasCopy} ${isGoing(run) || run.seq}`;
  const seenRevision = useRef(revision);
  useEffect(() => {
    if (seenRevision.current !== revision) lookAgain();
    seenRevision.current = revision;
  }, [revision, lookAgain]);

  return {
    review,
    problem,
    counts: review && (isShown || isGoing(run)) ? countChanges(review) : run.changes,
  };
}

/** As the summary counts them. */
function countChanges(review: Review): ChangeCount {
  const files = review.files.filter((file) => !file.on_branch);
  const sum = (side: "added" | "removed") => files.reduce((total, file) => total + file[side], 0);
  return { files: files.length, added: sum("added"), removed: sum("removed") };
}
