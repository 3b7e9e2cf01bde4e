import { memo } from "react";
import type { Span } from "@/api/generated";
import { visible, visiblePieces } from "@/lib/hiddenCharacters";
import { markedStretches } from "@/lib/marks";
import { t } from "@/lib/text";

import "./VisibleText.css";

/** Past this, as in binary output, an element for each escape would stall the window. */
const MOST_MARKED_PIECES = 2000;

/** Someone else's text, with every character that could hide or reorder it spelled out. */
export const VisibleText = memo(function VisibleText({ text }: { text: string }) {
  const pieces = visiblePieces(text);
  if (pieces.length > MOST_MARKED_PIECES) return visible(text);
  return pieces.map((piece) =>
    piece.isEscape ? (
      <mark key={piece.offset} className="escape" title={t("Hidden character")}>
        {piece.text}
      </mark>
    ) : (
      piece.text
    ),
  );
});

export function MarkedText({ text, marks }: { text: string; marks: Span[] }) {
  return markedStretches(text, marks).map((stretch) =>
    stretch.isMarked ? (
      <mark key={stretch.from} className="marked">
        <VisibleText text={stretch.text} />
      </mark>
    ) : (
      <VisibleText key={stretch.from} text={stretch.text} />
    ),
  );
}

export function VisibleCode({ text, className }: { text: string; className?: string }) {
  return (
    <code className={className}>
      <VisibleText text={text} />
    </code>
  );
}
