import { useState } from "react";
import type { Span } from "../api/generated";
import { count } from "../lib/format";
import { Button } from "./Button";
import { MarkedText } from "./MarkedText";
import { ScrollBox } from "./ScrollBox";
import { VisibleText } from "./VisibleText";
import "./CodeBlock.css";

const FIRST_CHARACTERS = 20_000;

type Props = { label: string; text: string; marks?: Span[]; whole?: boolean };

/** A long text is drawn a part at a time, unless it is up for approval and must be `whole`. */
export function CodeBlock({ label, text, marks, whole = false }: Props) {
  const [limit, setLimit] = useState(FIRST_CHARACTERS);
  const shown = whole ? text : text.slice(0, limit);
  return (
    <div className="code-block">
      <ScrollBox label={label} className="code-block-text">
        <pre>{marks ? <MarkedText text={shown} marks={marks} /> : <VisibleText text={shown} />}</pre>
      </ScrollBox>
      {shown.length < text.length && (
        <div className="code-block-rest spread small muted">
          {count(text.length - shown.length, "more character")} not shown
          <Button variant="quiet" onClick={() => setLimit(limit * 4)}>
            Show more
          </Button>
        </div>
      )}
    </div>
  );
}
