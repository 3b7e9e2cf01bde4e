import type { Step } from "@/api/generated";
import type { Bar } from "../track";
import "./TimeBar.css";

type Props = { step: Step; bar: Bar; from: number; length: number };

/** The part of a step's bar that falls in a stretch of the track, or an arrow towards it. */
export function TimeBar({ step, bar: { start, lead, wait, work }, from, length }: Props) {
  const percent = (ms: number) => Math.min(100, Math.max(0, ((ms - from) / length) * 100));
  const end = start + lead + wait + work;

  function sideBeyond() {
    if (end < from) return "start";
    return start > from + length ? "end" : undefined;
  }

  function part(time: string, begin: number, ms: number) {
    if (begin + ms < from || begin > from + length) return null;
    const style = {
      left: `min(${percent(begin)}%, 100% - 3px)`,
      width: `${percent(begin + ms) - percent(begin)}%`,
    };
    return <span className="time-part" data-time={time} style={style} />;
  }

  return (
    <span className="time-bar" data-beyond={sideBeyond()} aria-hidden>
      {lead > 0 && part(step.kind, start, lead)}
      {wait > 0 && part("waiting", start + lead, wait)}
      {(work > 0 || wait === 0) && part(step.kind, start + lead + wait, work)}
    </span>
  );
}
