import { type ReactNode, useState } from "react";
import type { FileChange, Review, RunSummary } from "@/api/generated";
import { Segmented } from "@/components/Segmented";
import { t } from "@/lib/text";
import { useScrollStop } from "@/lib/useScrollStop";
import { AppliedFiles } from "./AppliedFiles";
import { Cards } from "./Cards";
import { HandOver } from "./Conflict";
import { FileCard } from "./FileCard";
import { FileTree } from "./FileTree";
import { IgnoredGroup } from "./IgnoredGroup";
import { NoChanges } from "./NoChanges";
import { Overlaps } from "./Overlaps";
import { PathGroup } from "./PathGroup";
import { SinceReview } from "./SinceReview";
import { isInConflict } from "./ticks";
import type { Jump } from "./useCard";
import type { Choice } from "./useChoice";
import { LAYOUTS, useLayout } from "./useLayout";
import { useReviewPart } from "./useReviewPart";
import { useViewed } from "./useViewed";

const SCOPES = { all: t("All changes"), since: t("Since my last review") };

type Props = {
  run: RunSummary;
  review: Review;
  files: FileChange[];
  choice: Choice;
  isLocked: boolean;
  head: ReactNode;
  foot: ReactNode;
};

/** The diffs, with their tree beside them. */
export function FileList({ run, review, files, choice, isLocked, head, foot }: Props) {
  const box = useScrollStop<HTMLDivElement>();
  const [layout, setLayout] = useLayout();
  const [scope, setScope] = useState<keyof typeof SCOPES>("all");
  const [jump, setJump] = useState<Jump>();
  const { isViewed, setViewed } = useViewed(run.id, files);
  const hasScopes = review.has_earlier_review && files.length > 0;
  const isSince = hasScopes && scope === "since";
  const since = useReviewPart("since_review", { run: run.id }, isSince);
  const conflicts = files.filter(isInConflict).length;
  const treeFiles = isSince
    ? (since.data ?? [])
    : files.map((file) => ({
        path: file.path,
        isViewed: isViewed(file),
        isInConflict: isInConflict(file),
      }));

  return (
    <div className="changes-body">
      {treeFiles.length > 1 && (
        <FileTree run={run.id} files={treeFiles} onFile={(path) => setJump({ path })} />
      )}
      <div className="changes-list scroll-pane stack" ref={box}>
        {head}
        <Overlaps run={run.id} files={files} />
        {conflicts > 0 && <HandOver run={run} conflicts={conflicts} isLocked={isLocked} />}
        {files.length === 0 && <NoChanges run={run} ignored={review.ignored.length} />}
        {files.length > 0 && (
          <div className="changes-views actions">
            {hasScopes && (
              <Segmented
                label={t("Changes shown")}
                options={SCOPES}
                value={scope}
                onValue={(chosen) => {
                  setScope(chosen);
                  setJump(undefined);
                }}
              />
            )}
            <Segmented label={t("Layout")} options={LAYOUTS} value={layout} onValue={setLayout} />
          </div>
        )}
        {isSince ? (
          <SinceReview run={run.id} query={since} jump={jump} />
        ) : (
          <Cards files={files} jump={jump}>
            {(file, card) => (
              <FileCard
                key={file.path}
                run={run.id}
                file={file}
                choice={choice}
                isLocked={isLocked}
                isViewed={isViewed(file)}
                onViewed={(isMarked) => setViewed(file, isMarked)}
                {...card}
              />
            )}
          </Cards>
        )}
        <AppliedFiles run={run.id} applied={review.applied} />
        <IgnoredGroup run={run} review={review} />
        <PathGroup
          title={t("Kept from the agent")}
          explanation={t("Paths that policy forbids it to read. They are not in the working copy.")}
          entries={review.left_out.filter(({ forbidden }) => forbidden)}
        />
        <PathGroup
          title={t("Left out")}
          explanation={t("Paths that are not part of the working copy or its diff.")}
          entries={review.left_out.filter(({ forbidden }) => !forbidden)}
        />
        {foot}
      </div>
    </div>
  );
}
