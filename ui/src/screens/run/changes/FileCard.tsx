import { ChevronDown, ChevronRight, TriangleAlert } from "lucide-react";
import { useState } from "react";
import type { FileChange } from "../../../api/generated";
import { DiffView } from "../../../components/DiffView";
import { Badge, LineCounts } from "../../../components/Marks";
import { VisibleText } from "../../../components/VisibleText";
import { capitalized, count } from "../../../lib/format";
import { visible } from "../../../lib/hiddenCharacters";
import "./FileCard.css";

const LARGE_DIFF = { lines: 200, characters: 40_000 };

type Props = {
  file: FileChange;
  mayStartOpen: boolean;
  isTicked: boolean;
  onTick: (isTicked: boolean) => void;
};

export function FileCard({ file, mayStartOpen, isTicked, onTick }: Props) {
  const { path, diff, change, obstacle, cautions } = file;
  const changedLines = diff.added + diff.removed;
  const isLarge = changedLines > LARGE_DIFF.lines || diff.text.length > LARGE_DIFF.characters;
  const [isOpen, setOpen] = useState(mayStartOpen && !isLarge);
  const Chevron = isOpen ? ChevronDown : ChevronRight;

  return (
    <article className="file" data-path={path}>
      <div className="file-head">
        <input
          type="checkbox"
          aria-label={visible(path)}
          checked={isTicked}
          disabled={obstacle !== null}
          onChange={(event) => onTick(event.target.checked)}
        />
        <button
          className="file-toggle"
          type="button"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          <Chevron className="muted" size={15} aria-hidden />
          <code className="file-path">
            <VisibleText text={path} />
          </code>
        </button>
        {change === "added" && <Badge tone="green">New</Badge>}
        {change === "deleted" && <Badge tone="red">Deleted</Badge>}
        {obstacle && (
          <Badge tone="red">{obstacle.kind === "conflict" ? "Conflict" : "Held back"}</Badge>
        )}
        <LineCounts {...diff} />
      </div>
      {obstacle && <Warning tone="red" text={obstacle.reason} />}
      {cautions.map((caution) => (
        <Warning key={caution} tone="amber" text={caution} />
      ))}
      {isOpen ? (
        <DiffView path={file.path} diff={diff} />
      ) : (
        <button className="file-folded small muted" type="button" onClick={() => setOpen(true)}>
          Diff not shown ({count(changedLines, "changed line")}). Show it
        </button>
      )}
    </article>
  );
}

function Warning({ tone, text }: { tone: "red" | "amber"; text: string }) {
  return (
    <p className="file-warning" data-tone={tone}>
      <TriangleAlert size={14} aria-hidden />
      <span>
        <VisibleText text={capitalized(text)} />
      </span>
    </p>
  );
}
