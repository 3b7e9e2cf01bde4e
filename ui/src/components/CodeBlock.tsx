import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight } from "lucide-react";
import { useRef, useState } from "react";
import type { Span } from "@/api/generated";
import { plural, t } from "@/lib/text";
import { IconButton } from "./IconButton";
import { OutOfView } from "./OutOfView";
import { ScrollBox } from "./ScrollBox";
import { MarkedText, VisibleText } from "./VisibleText";
import "./CodeBlock.css";

const PART_CHARACTERS = 4000;

type Props = { label: string; text: string; marks?: Span[]; whole?: boolean };

/** A long text is drawn a part at a time, unless it is up for approval and must be `whole`. */
export function CodeBlock({ label, text, marks, whole = false }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [wanted, setPart] = useState(0);
  const last = whole ? 0 : Math.max(0, Math.ceil(text.length / PART_CHARACTERS) - 1);
  const part = Math.min(wanted, last);
  const shown = whole ? text : text.slice(startOf(part, text), startOf(part + 1, text));
  return (
    <div className="code-block framed">
      {last > 0 && (
        <div className="code-block-parts small muted">
          <span
            role="status"
            title={plural(text.length, "{{count}} character", "{{count}} characters")}
          >
            {t("Part {{part}} of {{total}}", { part: part + 1, total: last + 1 })}
          </span>
          <IconButton
            icon={ChevronFirst}
            label={t("First part")}
            disabled={part === 0}
            onClick={() => setPart(0)}
          />
          <IconButton
            icon={ChevronLeft}
            label={t("Previous part")}
            repeats
            disabled={part === 0}
            onClick={() => setPart(part - 1)}
          />
          <IconButton
            icon={ChevronRight}
            label={t("Next part")}
            repeats
            disabled={part === last}
            onClick={() => setPart(part + 1)}
          />
          <IconButton
            icon={ChevronLast}
            label={t("Last part")}
            disabled={part === last}
            onClick={() => setPart(last)}
          />
        </div>
      )}
      <ScrollBox key={part} ref={box} label={label} className="code-block-text">
        <pre className="verbatim">
          {marks && part === 0 ? (
            <MarkedText text={shown} marks={marks} />
          ) : (
            <VisibleText text={shown} />
          )}
        </pre>
      </ScrollBox>
      {whole && <OutOfView box={box} />}
    </div>
  );
}

/** Never between the halves of a surrogate pair. */
function startOf(part: number, text: string): number {
  const start = part * PART_CHARACTERS;
  return (text.codePointAt(start - 1) ?? 0) > 0xffff ? start - 1 : start;
}
