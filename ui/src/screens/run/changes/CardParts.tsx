import { ChevronDown, ChevronRight } from "lucide-react";
import type { Problem } from "@/api/generated";
import { VisibleCode, VisibleText } from "@/components/VisibleText";
import { t } from "@/lib/text";
import "./FileCard.css";

type ToggleProps = { path: string; isOpen: boolean; onOpen: (isOpen: boolean) => void };

export function FileToggle({ path, isOpen, onOpen }: ToggleProps) {
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <button
      className="file-toggle row"
      type="button"
      aria-expanded={isOpen}
      onClick={() => onOpen(!isOpen)}
    >
      <Chevron className="muted" size={15} />
      <VisibleCode className="file-path verbatim" text={path} />
    </button>
  );
}

/** It holds about the diff's room, so that a file which was scrolled to stays in view. */
export function AwaitedDiff({ lines, problem }: { lines: number; problem?: Problem | null }) {
  const minHeight = problem ? undefined : `min(var(--diff-height), ${(lines + 1) * 20}px)`;
  return (
    <p className="diff-note" style={{ minHeight }}>
      <VisibleText text={problem?.message ?? t("Loading the diff…")} />
    </p>
  );
}
