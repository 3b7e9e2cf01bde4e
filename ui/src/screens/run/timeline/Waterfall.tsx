import { Maximize2, ZoomIn, ZoomOut } from "lucide-react";
import { useState } from "react";
import { IconButton } from "@/components/IconButton";
import { stepSubject, stepTitle } from "@/features/runs/stepWords";
import { duration } from "@/lib/format";
import { t } from "@/lib/text";
import { StepMark } from "../StepMark";
import { isInstant, stepTimes } from "../stepTimes";
import { type Layout, LONGEST_DRAWN_WAIT_MS } from "../track";
import { type StepChoice, StepList } from "./StepList";
import { TimeBar } from "./TimeBar";
import "./Waterfall.css";

const SHORTEST_SHOWN_MS = 20;
const TIMES = [
  ["model", t("Model")],
  ["tool", t("Tools")],
  ["waiting", t("Waiting for you")],
  ["sandbox", t("Sandbox")],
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
          const waited = waitMs > 0 ? t("waited {{time}}", { time: duration(waitMs) }) : undefined;
          return (
            <div
              className="waterfall-row"
              data-step={step.index}
              data-state={step.state}
              title={waited}
            >
              <StepMark step={step} />
              <span className="truncate">
                {stepTitle(step)} <span className="muted">{stepSubject(step)}</span>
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
          label={t("Zoom out")}
          repeats
          disabled={zoom === 1}
          onClick={() => setZoom(zoom / 2)}
        />
        <IconButton
          icon={ZoomIn}
          label={t("Zoom in")}
          repeats
          disabled={length / 2 < SHORTEST_SHOWN_MS}
          onClick={() => setZoom(zoom * 2)}
        />
        <IconButton
          icon={Maximize2}
          label={t("Fit the whole run")}
          disabled={zoom === 1}
          onClick={() => setZoom(1)}
        />
        {zoom === 1 ? (
          <span className="truncate">
            {t("Idle time is left out, and waits are drawn up to {{time}}.", {
              time: duration(LONGEST_DRAWN_WAIT_MS),
            })}
          </span>
        ) : (
          <>
            <span role="status">{t("{{time}} across", { time: duration(length) })}</span>
            <input
              type="range"
              aria-label={t("Position in the run")}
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
