import type { RunView } from "../../../api/generated";
import { clock } from "../../../lib/format";
import type { Selection } from "../selection";
import { RowPicker } from "./RowPicker";
import "./EventList.css";

type Props = { view: RunView; selection?: Selection; onSelect: (selection: Selection) => void };

export function EventList({ view: { summary, events }, selection, onSelect }: Props) {
  const runStart = Date.parse(summary.created_at);
  return (
    <>
      <RowPicker
        label="Events"
        items={events}
        // Events are numbered from 1 without gaps.
        selected={selection?.kind === "event" ? selection.seq - 1 : undefined}
        rowHeight={() => 29}
        onSelect={({ seq, name }) => onSelect({ kind: "event", seq, name })}
      >
        {(event) => (
          <div className="event" data-hook={event.hook}>
            <span className="step-figure">{clock(Date.parse(event.at) - runStart)}</span>
            <code className="event-name truncate">{event.name}</code>
            <span className="truncate muted">{event.text}</span>
          </div>
        )}
      </RowPicker>
      <p className="gate-legend muted">Hooks receive the events in bold. The others are Paddock's own record.</p>
    </>
  );
}
