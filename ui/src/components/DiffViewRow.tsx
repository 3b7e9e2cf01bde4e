import { Fragment, type KeyboardEvent, memo, type ReactNode } from "react";
import type { DiffLine } from "@/lib/diff";
import { type DiffRow, linesOf, placeOf } from "@/lib/diffRows";
import { t } from "@/lib/text";
import { VisibleText } from "./VisibleText";

const SIGNS = { added: "+", removed: "−", context: "", hunk: "", remark: "" };
const STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 };

export type Commenting = {
  accepts: (line: DiffLine) => boolean;
  onComment: (line: DiffLine) => void;
  /** What stands under a line. */
  below: (line: DiffLine) => ReactNode;
};

export type OnHunk = (hunk: number, isChosen: boolean, total: number) => void;

type Props = {
  row: DiffRow;
  hunks: number;
  isLeftOut: boolean;
  /** The one line of a diff whose button Tab stops at. The arrow keys reach the others. */
  tabStop?: DiffLine;
  onHunk?: OnHunk;
  commenting?: Commenting;
};

export const Row = memo(function Row({ row, hunks, isLeftOut, onHunk, ...rest }: Props) {
  if (row.kind === "whole" && row.line.kind === "hunk" && onHunk)
    return (
      <label className="diff-hunk-choice row">
        <input
          type="checkbox"
          aria-label={t("Hunk {{hunk}} of {{total}}", { hunk: row.hunk + 1, total: hunks })}
          checked={!isLeftOut}
          onChange={(event) => onHunk(row.hunk, event.target.checked, hunks)}
        />
        <span className="verbatim">
          <VisibleText text={row.line.text} />
        </span>
      </label>
    );
  return (
    <div className="diff-row" data-left-out={isLeftOut}>
      {row.kind === "whole" ? (
        <Line line={row.line} {...rest} />
      ) : (
        <div className="diff-pair">
          <Line line={row.old} side="old" {...(row.old === row.new ? {} : rest)} />
          <Line line={row.new} side="new" {...rest} />
        </div>
      )}
      {rest.commenting &&
        linesOf(row).map((line) => (
          <Fragment key={`${line.oldNumber} ${line.newNumber}`}>
            {rest.commenting?.below(line)}
          </Fragment>
        ))}
    </div>
  );
});

type LineProps = Pick<Props, "tabStop" | "commenting"> & { line?: DiffLine; side?: "old" | "new" };

function Line({ line, side, tabStop, commenting }: LineProps) {
  if (!line) return <div className="diff-gap" />;
  const place = placeOf(line);
  return (
    <div className="diff-line" data-kind={line.kind}>
      {side !== "new" && <span className="diff-number">{line.oldNumber}</span>}
      {side !== "old" && <span className="diff-number">{line.newNumber}</span>}
      <span className="diff-sign">
        {SIGNS[line.kind]}
        {place && commenting?.accepts(line) && (
          <button
            type="button"
            className="diff-comment"
            aria-label={
              place.side === "old"
                ? t("Comment on line {{line}} (removed)", { line: place.line })
                : t("Comment on line {{line}}", { line: place.line })
            }
            tabIndex={line === tabStop ? 0 : -1}
            onClick={() => commenting.onComment(line)}
            onKeyDown={stepToNeighbour}
          />
        )}
      </span>
      <span className="diff-text verbatim">
        <VisibleText text={line.text} />
        {line.endsInReturn && (
          <span className="muted" title={t("Carriage return")}>
            ␍
          </span>
        )}
      </span>
    </div>
  );
}

function stepToNeighbour(event: KeyboardEvent<HTMLElement>) {
  const step = STEPS[event.key];
  const box = event.currentTarget.closest(".diff-lines");
  if (!step || !box) return;
  event.preventDefault();
  const buttons = [...box.querySelectorAll<HTMLElement>(".diff-comment")];
  buttons[buttons.indexOf(event.currentTarget) + step]?.focus();
}
