import { ChevronDown, ChevronRight, TriangleAlert } from "lucide-react";
import { useState } from "react";
import type { FileChange } from "@/api/generated";
import { ChangeBadge } from "@/components/ChangeBadge";
import { DiffView } from "@/components/DiffView";
import { Badge, LineCounts } from "@/components/Marks";
import { VisibleCode, VisibleText } from "@/components/VisibleText";
import { capitalized, count } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";
import { useWasSeen } from "@/lib/useWasSeen";
import { isRoutine } from "./ticks";
import { useFileDiff } from "./useFileDiff";
import "./FileCard.css";

const LARGE_DIFF = { lines: 200, characters: 40_000 };

type Props = {
  run: string;
  file: FileChange;
  mayStartOpen: boolean;
  isTicked: boolean;
  onTick: (isTicked: boolean) => void;
};

export function FileCard({ run, file, mayStartOpen, isTicked, onTick }: Props) {
  const { path, change, obstacle, cautions, needs_choice, moved_to } = file;
  const changedLines = file.added + file.removed;
  const [card, wasSeen] = useWasSeen<HTMLElement>();
  const [choice, setOpen] = useState<boolean>();
  const isWanted = choice ?? (mayStartOpen && changedLines <= LARGE_DIFF.lines);
  const { diff, problem } = useFileDiff(run, file, isWanted && wasSeen);
  // That a few lines are very long only shows once they are here.
  const isOpen = choice ?? (isWanted && (diff?.text.length ?? 0) <= LARGE_DIFF.characters);
  const Chevron = isOpen ? ChevronDown : ChevronRight;

  return (
    <article className="file" ref={card}>
      <div className="file-head row">
        <input
          type="checkbox"
          aria-label={visible(path)}
          checked={isTicked}
          disabled={obstacle !== null}
          onChange={(event) => onTick(event.target.checked)}
        />
        <button
          className="file-toggle row"
          type="button"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          <Chevron className="muted" size={15} />
          <VisibleCode className="file-path verbatim" text={path} />
        </button>
        <ChangeBadge change={change} />
        {obstacle && (
          <Badge tone="red">{obstacle.kind === "conflict" ? "Conflict" : "Held back"}</Badge>
        )}
        {needs_choice && !obstacle && <Badge tone="amber">Your choice</Badge>}
        <LineCounts {...file} />
      </div>
      {obstacle && <Warning tone="red" text={obstacle.reason} />}
      {cautions.map((caution) => (
        <Warning key={caution} tone="amber" text={caution} />
      ))}
      {moved_to && isRoutine(file) && (
        <p className="diff-note">
          Moved to <VisibleText text={moved_to} />. The two are applied together.
        </p>
      )}
      {isOpen && diff && <DiffView path={path} diff={diff} />}
      {isOpen && !diff && (
        <p className="diff-note">
          <VisibleText text={problem?.message ?? "Loading the diff…"} />
        </p>
      )}
      {!isOpen && (
        <button className="file-folded small muted" type="button" onClick={() => setOpen(true)}>
          Diff not shown ({count(changedLines, "changed line")}). Show it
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
