import { type CSSProperties, memo, type ReactNode, useMemo, useRef } from "react";
import type { Diff } from "@/api/generated";
import { parseDiff } from "@/lib/diff";
import { type DiffRow, type Layout, layOut, linesOf, placeOf } from "@/lib/diffRows";
import { visible } from "@/lib/hiddenCharacters";
import { plural, t } from "@/lib/text";
import { useVirtualRows } from "@/lib/useVirtualRows";
import { type Commenting, type OnHunk, Row } from "./DiffViewRow";
import { OutOfView } from "./OutOfView";
import { ScrollBox } from "./ScrollBox";
import { VisibleText } from "./VisibleText";
import "./DiffView.css";

const MOST_PLAIN_ROWS = 300;

export type DiffViewProps = {
  path: string;
  diff: Diff;
  layout?: Layout;
  /** With it, a diff of several hunks has a checkbox on each. */
  onHunk?: OnHunk;
  leftOut?: number[] | "all";
  commenting?: Commenting;
};

export const DiffView = memo(function DiffView({
  path,
  diff,
  layout = "unified",
  onHunk,
  leftOut = [],
  commenting,
}: DiffViewProps) {
  const label = t("Diff of {{path}}", { path: visible(path) });
  const box = useRef<HTMLDivElement>(null);
  const lines = useMemo(() => parseDiff(diff.text), [diff.text]);
  const rows = useMemo(() => layOut(lines, layout), [lines, layout]);
  const highest = lines.reduce(
    (most, line) => Math.max(most, line.oldNumber ?? 0, line.newNumber ?? 0),
    10,
  );
  const hunks = (rows.at(-1)?.hunk ?? -1) + 1;
  const hasChoice = onHunk !== undefined && hunks > 1;

  function drawerOf(drawn: DiffRow[]) {
    const tabStop =
      commenting &&
      drawn.flatMap(linesOf).find((line) => placeOf(line) && commenting.accepts(line));
    return (row: DiffRow, index: number) => (
      <Row
        key={index}
        row={row}
        hunks={hunks}
        isLeftOut={hasChoice && (leftOut === "all" || leftOut.includes(row.hunk))}
        tabStop={tabStop && linesOf(row).includes(tabStop) ? tabStop : undefined}
        onHunk={hasChoice ? onHunk : undefined}
        commenting={commenting}
      />
    );
  }

  return (
    <div style={{ "--digits": String(highest).length } as CSSProperties}>
      {diff.note && (
        <p className="diff-note">
          <VisibleText text={diff.note} />
        </p>
      )}
      {lines.length === 0 && !diff.note && <p className="diff-note">{t("No lines differ.")}</p>}
      {rows.length > MOST_PLAIN_ROWS ? (
        <>
          <LongDiff key={layout} label={label} rows={rows} drawerOf={drawerOf} />
          <p className="diff-note">
            {plural(
              lines.filter(placeOf).length,
              "{{count}} line in all. Scroll to read them.",
              "{{count}} lines in all. Scroll to read them.",
            )}
          </p>
        </>
      ) : (
        <>
          <ScrollBox
            label={label}
            className="diff-lines mono"
            hidden={lines.length === 0}
            ref={box}
          >
            {rows.map(drawerOf(rows))}
          </ScrollBox>
          <OutOfView box={box} />
        </>
      )}
    </div>
  );
});

type LongProps = {
  label: string;
  rows: DiffRow[];
  drawerOf: (drawn: DiffRow[]) => (row: DiffRow, index: number) => ReactNode;
};

function LongDiff({ label, rows, drawerOf }: LongProps) {
  const virtual = useVirtualRows({ count: rows.length, rowHeight: () => 20 });
  const draw = drawerOf(virtual.rows.flatMap(({ index }) => rows[index] ?? []));
  return (
    <ScrollBox label={label} className="diff-lines mono" ref={virtual.scroller}>
      <div {...virtual.contentProps}>
        {/* In one flow, so that a wrapped row pushes the next down before it is measured. */}
        <div style={virtual.rows[0]?.props.style}>
          {virtual.rows.map(({ index, props: { style: _placed, ...props } }) => {
            const row = rows[index];
            return (
              <div key={index} {...props}>
                {row && draw(row, index)}
              </div>
            );
          })}
        </div>
      </div>
    </ScrollBox>
  );
}
