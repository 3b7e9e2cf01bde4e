import { Maximize2, ZoomIn, ZoomOut } from "lucide-react";
import { useState } from "react";
import { IconButton } from "@/components/IconButton";
import { duration } from "@/lib/format";
import { StepMark } from "../StepMark";
import { isInstant, stepTimes } from "../stepTimes";
import { type Layout, LONGEST_DRAWN_WAIT_MS } from "../track";
import { type StepChoice, StepList } from "./StepList";
import { TimeBar } from "./TimeBar";
import "./Waterfall.css";

const SHORTEST_SHOWN_MS = 20;
const TIMES = [
  ["model", "Model"],
  ["tool", "Tools"],
  ["waiting", "Waiting for you"],
  ["sandbox", "Sandbox"],
] as const;

export function Waterfall({ layout, now, ...list }: StepChoice & { layout: Layout; now: number }) {
  const { selected } = list;
  const [zoom, setZoom] = useState(1);
  // The view keeps to the selected step, or to the end, until it is moved by hand.
  const [moved, setMoved] = useState<{ from: number; awayFrom?: number }>();
  const length = layout.length / zoom;
  const slack = layout.length - length;
  const followed = selected ? layout.barOf(selected).start - length / 4 : slack;
  const wanted = moved && moved.awayFrom === selected?.index ? moved.from : followed;
  const from = Math.max(0, Math.min(slack, wanted));

  return (
    <>
      <dl className="waterfall-totals small">
        {TIMES.map(([time, name]) => (
          <div key={time}>
            <dt className="muted">
              <span className="waterfall-key" data-time={time} />
              {name}
            </dt>
            <dd>{duration(layout.totals[time])}</dd>
          </div>
        ))}
      </dl>
      <StepList {...list} rowHeight={() => 29}>
        {(step) => {
          const { leadMs, waitMs, workMs } = stepTimes(step, now);
          const waited = waitMs > 0 ? `waited ${duration(waitMs)}` : undefined;
          return (
            <div
              className="waterfall-row"
              data-step={step.index}
              data-state={step.state}
              title={waited}
            >
              <StepMark step={step} />
              <span className="truncate">
                {step.title} <span className="muted">{step.subject}</span>
              </span>
              {!isInstant(step) && (
                <>
                  <TimeBar step={step} bar={layout.barOf(step)} from={from} length={length} />
                  <span className="step-figure">
                    {duration(leadMs + waitMs + workMs)}
                    <span className="visually-hidden"> {waited}</span>
                  </span>
                </>
              )}
            </div>
          );
        }}
      </StepList>
      <div className="waterfall-zoom small muted">
        <IconButton
          icon={ZoomOut}
          label="Zoom out"
          repeats
          disabled={zoom === 1}
          onClick={() => setZoom(zoom / 2)}
        />
        <IconButton
          icon={ZoomIn}
          label="Zoom in"
          repeats
          disabled={length / 2 < SHORTEST_SHOWN_MS}
          onClick={() => setZoom(zoom * 2)}
        />
        <IconButton
          icon={Maximize2}
          label="Fit the whole run"
          disabled={zoom === 1}
          onClick={() => setZoom(1)}
        />
        {zoom === 1 ? (
          <span className="truncate">
            Idle time is left out, and waits are drawn up to {duration(LONGEST_DRAWN_WAIT_MS)}.
          </span>
        ) : (
          <>
            <span role="status">{duration(length)} across</span>
            <input
              type="range"
              aria-label="Position in the run"
              max={(zoom - 1) * 10}
              value={Math.round((from / length) * 10)}
              onChange={(event) =>
                setMoved({
                  from: (event.target.valueAsNumber / 10) * length,
                  awayFrom: selected?.index,
                })
              }
            />
          </>
        )}
      </div>
    </>
  );
}
