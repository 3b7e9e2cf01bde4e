import { type CSSProperties, memo, useMemo, useRef } from "react";
import type { Diff } from "@/api/generated";
import { type DiffLine, parseDiff } from "@/lib/diff";
import { count } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";
import { useVirtualRows } from "@/lib/useVirtualRows";
import { OutOfView } from "./OutOfView";
import { ScrollBox } from "./ScrollBox";
import { VisibleText } from "./VisibleText";
import "./DiffView.css";

const MOST_PLAIN_LINES = 300;
const SIGNS = { added: "+", removed: "−", context: "", hunk: "", remark: "" };

export const DiffView = memo(function DiffView({ path, diff }: { path: string; diff: Diff }) {
  const label = `Diff of ${visible(path)}`;
  const box = useRef<HTMLDivElement>(null);
  const lines = useMemo(() => parseDiff(diff.text), [diff.text]);
  const highest = lines.reduce(
    (most, line) => Math.max(most, line.oldNumber ?? 0, line.newNumber ?? 0),
    10,
  );
  return (
    <div style={{ "--digits": String(highest).length } as CSSProperties}>
      {diff.note && (
        <p className="diff-note">
          <VisibleText text={diff.note} />
        </p>
      )}
      {lines.length === 0 && !diff.note && <p className="diff-note">No lines differ.</p>}
      {lines.length > MOST_PLAIN_LINES ? (
        <LongDiff label={label} lines={lines} />
      ) : (
        <>
          <ScrollBox
            label={label}
            className="diff-lines mono"
            hidden={lines.length === 0}
            ref={box}
          >
            {lines.map((line, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: a line has no identity but its place
              <Line key={index} line={line} />
            ))}
          </ScrollBox>
          <OutOfView box={box} />
        </>
      )}
    </div>
  );
});

function LongDiff({ label, lines }: { label: string; lines: DiffLine[] }) {
  const { scroller, contentProps, rows } = useVirtualRows({
    count: lines.length,
    rowHeight: () => 20,
  });
  const contentLines = useMemo(
    () => lines.filter((line) => line.oldNumber ?? line.newNumber).length,
    [lines],
  );
  return (
    <>
      <ScrollBox label={label} className="diff-lines mono" ref={scroller}>
        <div {...contentProps}>
          {/* In one flow, so that a wrapped row pushes the next down before it is measured. */}
          <div style={rows[0]?.props.style}>
            {rows.map(({ index, props: { style: _placed, ...props } }) => {
              const line = lines[index];
              return (
                <div key={index} {...props}>
                  {line && <Line line={line} />}
                </div>
              );
            })}
          </div>
        </div>
      </ScrollBox>
      <p className="diff-note">{count(contentLines, "line")} in all. Scroll to read them.</p>
    </>
  );
}

function Line({ line }: { line: DiffLine }) {
  return (
    <div className="diff-line" data-kind={line.kind}>
      <span className="diff-number">{line.oldNumber}</span>
      <span className="diff-number">{line.newNumber}</span>
      <span className="diff-sign">{SIGNS[line.kind]}</span>
      <span className="diff-text verbatim">
        <VisibleText text={line.text} />
        {line.endsInReturn && (
          <span className="muted" title="Carriage return">
            ␍
          </span>
        )}
      </span>
    </div>
  );
}
