import { useMemo } from "react";
import type { RunView } from "../../../api/generated";
import { isGoing } from "../../../lib/status";
import { isConnection } from "../../../lib/tools";
import { useNow } from "../../../lib/useNow";
import type { Selection } from "../selection";
import { GateLegend } from "./GateChips";
import { RowPicker } from "./RowPicker";
import { StepRow } from "./StepRow";
import { layOutWaterfall } from "./waterfall";

type Props = { view: RunView; selection?: Selection; onSelect: (selection: Selection) => void };

export function StepList({ view: { summary, steps, live }, selection, onSelect }: Props) {
  const tick = useNow(isGoing(summary));
  const now = Math.max(isGoing(summary) ? tick : 0, Date.parse(summary.updated_at));
  const barOf = useMemo(() => layOutWaterfall(steps, now), [steps, now]);
  return (
    <>
      <RowPicker
        label="Steps"
        items={steps}
        selected={selection?.kind === "step" ? selection.index : undefined}
        rowHeight={(step) => (step?.gates ? 59 : 37)}
        onSelect={({ index }) => onSelect({ kind: "step", index })}
      >
        {(step) => (
          <StepRow
            step={step}
            runStart={summary.created_at}
            now={now}
            bar={barOf(step)}
            live={step.state === "running" && !isConnection(step) ? live : undefined}
          />
        )}
      </RowPicker>
      <GateLegend />
    </>
  );
}
