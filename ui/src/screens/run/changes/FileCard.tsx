import { TriangleAlert } from "lucide-react";
import type { FileChange } from "@/api/generated";
import { ChangeBadge } from "@/components/ChangeBadge";
import { Checkbox } from "@/components/Checkbox";
import type { OnHunk } from "@/components/DiffViewRow";
import { Badge, LineCounts } from "@/components/Marks";
import { VisibleText } from "@/components/VisibleText";
import { engineText } from "@/lib/engineText";
import { capitalized } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";
import { rich } from "@/lib/richText";
import { plural, t } from "@/lib/text";
import { useStable } from "@/lib/useStable";
import { AwaitedDiff, FileToggle } from "./CardParts";
import { CommentedDiff } from "./CommentedDiff";
import { Conflict } from "./Conflict";
import { isInConflict, isRoutine } from "./ticks";
import { type CardPlace, LARGE_DIFF, useCard } from "./useCard";
import type { Choice } from "./useChoice";
import { useFileDiff } from "./useFileDiff";
import { useLayoutOf } from "./useLayout";
import { useReviewPart } from "./useReviewPart";
import "./FileCard.css";

type Props = CardPlace & {
  run: string;
  file: FileChange;
  choice: Choice;

  isLocked: boolean;

  isViewed: boolean;
  onViewed: (isViewed: boolean) => void;
};

export function FileCard(props: Props) {
  const { run, file, choice, mayStartOpen, isLocked, isViewed, onViewed } = props;
  const { path, change, obstacle, cautions, needs_choice, moved_to } = file;
  const changedLines = file.added + file.removed;
  const hasConflict = isInConflict(file);
  const { card, wasSeen, choice: wish, setOpen } = useCard(props);
  const isSmall = changedLines <= LARGE_DIFF.lines;
  const isWanted = wish ?? (mayStartOpen && !isViewed && (isSmall || hasConflict));
  const isDue = isWanted && wasSeen;
  const conflict = useReviewPart("conflict", { run, path }, isDue && hasConflict);
  // Not every conflict has two sides. Then the file's own diff is all there is to show.
  const hasSides = hasConflict && !conflict.isError;
  const sides = hasSides ? conflict.data : undefined;
  const { diff: ownDiff, problem } = useFileDiff(run, file, isDue && !hasSides);
  const diff = hasSides ? undefined : ownDiff;
  // That a few lines are very long only shows once they are here.
  const length = sides ? sides.mine.text.length + sides.agents.text.length : diff?.text.length;
  const isOpen = wish ?? (isWanted && (length ?? 0) <= LARGE_DIFF.characters);

  const layout = useLayoutOf(change);
  const isTicked = choice.isTicked(file);
  const part = choice.partOf(file);
  const onHunk = useStable<Parameters<OnHunk>>((...hunk) => choice.tickHunk(file, ...hunk));

  return (
    <article className="file" ref={card}>
      <div className="file-head row">
        <input
          type="checkbox"
          aria-label={visible(path)}
          ref={(box) => {
            if (box) box.indeterminate = part !== undefined;
          }}
          checked={isTicked}
          disabled={!choice.isTickable(file)}
          onChange={(event) => choice.tick(file, event.target.checked)}
        />
        <FileToggle path={path} isOpen={isOpen} onOpen={setOpen} />
        {part && (
          <Badge tone="blue">
            {t("{{chosen}} of {{total}} hunks", {
              chosen: part.total - part.leftOut.length,
              total: part.total,
            })}
          </Badge>
        )}
        <ChangeBadge change={change} />
        {file.on_branch && <Badge tone="grey">{t("On the branch")}</Badge>}
        {obstacle && <Badge tone="red">{hasConflict ? t("Conflict") : t("Held back")}</Badge>}
        {needs_choice && !obstacle && <Badge tone="amber">{t("Your choice")}</Badge>}
        <LineCounts {...file} />
        <Checkbox
          label={t("Viewed")}
          checked={isViewed}
          onChecked={(isChecked) => {
            // Left to the mark, the card opens again when the file changes.
            setOpen(isChecked ? undefined : true);
            onViewed(isChecked);
          }}
        />
      </div>
      {obstacle && <Warning tone="red" text={engineText(obstacle.reason)} />}
      {cautions.map((caution) => (
        <Warning key={caution} tone="amber" text={engineText(caution)} />
      ))}
      {moved_to && isRoutine(file) && (
        <p className="diff-note">
          {rich("Moved to {{path}}. The two are applied together.", {
            path: <VisibleText text={moved_to} />,
          })}
        </p>
      )}
      {isOpen && sides && <Conflict run={run} file={file} sides={sides} isLocked={isLocked} />}
      {isOpen && diff && (
        <CommentedDiff
          run={run}
          path={path}
          diff={diff}
          layout={layout}
          onHunk={choice.isDivisible(file) || part ? onHunk : undefined}
          leftOut={isTicked ? part?.leftOut : "all"}
        />
      )}
      {isOpen && !diff && !sides && <AwaitedDiff lines={changedLines} problem={problem} />}
      {!isOpen && !isViewed && (
        <button className="file-folded small muted" type="button" onClick={() => setOpen(true)}>
          {plural(
            changedLines,
            "Diff not shown ({{count}} changed line). Show it",
            "Diff not shown ({{count}} changed lines). Show it",
          )}
        </button>
      )}
    </article>
  );
}

function Warning({ tone, text }: { tone: "red" | "amber"; text: string }) {
  return (
    <p className="file-warning row" data-tone={tone}>
      <TriangleAlert size={14} />
      <span>
        <VisibleText text={capitalized(text)} />
      </span>
    </p>
  );
}
