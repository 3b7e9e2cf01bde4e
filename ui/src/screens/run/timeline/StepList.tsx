import type { ReactNode } from "react";
import type { Step } from "@/api/generated";
import { t } from "@/lib/text";
import type { Selection } from "../selection";
import { RowPicker } from "./RowPicker";
import type { Rows } from "./stepFilter";

export type StepChoice = { rows: Rows; selected?: Step; onSelect?: (selection: Selection) => void };
type Props = StepChoice & {
  rowHeight: (step?: Step) => number;
  children: (step: Step) => ReactNode;
};

export function StepList({ rows, selected, onSelect, rowHeight, children }: Props) {
  function select(row: number) {
    const step = rows.stepAt(row);
    if (step) onSelect?.({ kind: "step", index: step.index });
  }

  return (
    <RowPicker
      label={t("Steps")}
      count={rows.count}
      selected={selected && rows.rowOf(selected.index)}
      rowHeight={(row) => rowHeight(rows.stepAt(row))}
      onSelect={onSelect && select}
    >
      {(row) => {
        const step = rows.stepAt(row);
        return step && children(step);
      }}
    </RowPicker>
  );
}
