import type { Span } from "../api/generated";
import { markedStretches } from "../lib/marks";
import { VisibleText } from "./VisibleText";
import "./MarkedText.css";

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
