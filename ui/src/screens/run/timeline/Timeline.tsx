import { SearchX } from "lucide-react";
import { useMemo, useState } from "react";
import type { RunView } from "@/api/generated";
import { EmptyState } from "@/components/EmptyState";
import { isGoing } from "@/features/runs/status";
import { isEffect } from "@/features/sandbox/tools";
import { t } from "@/lib/text";
import { useDebounced } from "@/lib/useDebounced";
import { useNow } from "@/lib/useNow";
import type { Selecting } from "../selection";
import { isUnderway } from "../stepTimes";
import { trackOf, withRoomToGrow } from "../track";
import { EventList } from "./EventList";
import { GateLegend } from "./GateChips";
import { StepFilterBar } from "./StepFilterBar";
import { StepList } from "./StepList";
import { StepRow } from "./StepRow";
import { filterSteps, NO_FILTER } from "./stepFilter";
import { Waterfall } from "./Waterfall";

const FILTER_DELAY_MS = 120;

export const LEVELS = {
  steps: t("Steps"),
  waterfall: t("Waterfall"),
  events: t("All hook events"),
};
export type Level = keyof typeof LEVELS;

type Props = Selecting & { level: Level; view: RunView };

export function Timeline({ level, view, selection, onSelect }: Props) {
  const { summary, steps, live } = view;
  const [typed, setTyped] = useState(NO_FILTER);
  const filter = useDebounced(typed, FILTER_DELAY_MS);
  const readRows = useMemo(() => filterSteps(steps, filter), [steps, filter]);
  const tick = useNow(isGoing(summary));
  if (level === "events")
    return <EventList view={view} selection={selection} onSelect={onSelect} />;

  const now = Math.max(isGoing(summary) ? tick : 0, Date.parse(summary.updated_at));
  const layout = trackOf(steps).layOut(now);
  const list = {
    rows: readRows(),
    selected: selection?.kind === "step" ? steps[selection.index] : undefined,
    onSelect,
  };
  // The heights that were measured belong to other steps once the filter changes.
  const key = JSON.stringify(filter);

  function rows() {
    if (list.rows.count === 0 && steps.length > 0) {
      return (
        <div className="row-picker scroll-pane">
          <EmptyState icon={SearchX} title={t("No step matches")}>
            {t("Try fewer words, or any kind and state.")}
          </EmptyState>
        </div>
      );
    }
    if (level === "waterfall") return <Waterfall key={key} {...list} layout={layout} now={now} />;
    const length = isGoing(summary) ? withRoomToGrow(layout.length) : layout.length;
    return (
      <>
        <StepList key={key} {...list} rowHeight={(step) => (step?.gates ? 59 : 37)}>
          {(step) => (
            <StepRow
              step={step}
              runStart={summary.created_at}
              now={isUnderway(step) ? now : 0}
              length={length}
              {...layout.barOf(step)}
              live={step.state === "running" && !isEffect(step) ? live : undefined}
            />
          )}
        </StepList>
        <GateLegend />
      </>
    );
  }

  return (
    <>
      <StepFilterBar filter={typed} onFilter={setTyped} />
      {rows()}
    </>
  );
}
