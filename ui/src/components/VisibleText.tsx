import { memo } from "react";
import { visible, visiblePieces } from "../lib/hiddenCharacters";
import "./VisibleText.css";

/** Past this, as in binary output, an element for each escape would stall the window. */
const MOST_MARKED_PIECES = 2000;

/** Someone else's text, with every character that could hide or reorder it spelled out. */
export const VisibleText = memo(function VisibleText({ text }: { text: string }) {
  const pieces = visiblePieces(text);
  if (pieces.length > MOST_MARKED_PIECES) return visible(text);
  return pieces.map((piece) =>
    piece.isEscape ? (
      <mark key={piece.offset} className="escape" title="Hidden character">
        {piece.text}
      </mark>
    ) : (
      piece.text
    ),
  );
});
