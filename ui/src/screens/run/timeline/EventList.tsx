import type { RunView } from "@/api/generated";
import { clock } from "@/lib/format";
import { t } from "@/lib/text";
import type { Selecting } from "../selection";
import { RowPicker } from "./RowPicker";
import "./EventList.css";

type Props = Selecting & { view: RunView };

export function EventList({ view: { summary, events }, selection, onSelect }: Props) {
  const runStart = Date.parse(summary.created_at);

  // Events are numbered from 1 without gaps.
  const selected =
    selection?.kind === "event" && selection.seq <= events.length ? selection.seq - 1 : undefined;

  function select(row: number) {
    const event = events[row];
    if (event) onSelect?.({ kind: "event", seq: event.seq, name: event.name });
  }

  return (
    <>
      <RowPicker
        label={t("Events")}
        count={events.length}
        selected={selected}
        rowHeight={() => 29}
        onSelect={onSelect && select}
      >
        {(row) => {
          const event = events[row];
          return (
            event && (
              <div className="event" data-hook={event.hook}>
                <span className="step-figure">{clock(Date.parse(event.at) - runStart)}</span>
                <code className="event-name truncate">{event.name}</code>
                <span className="truncate muted">{event.text}</span>
              </div>
            )
          );
        }}
      </RowPicker>
      <p className="gate-legend muted">
        {t("Hooks receive the events in bold. The others are Paddock's own record.")}
      </p>
    </>
  );
}
