import type { Step } from "@/api/generated";
import { isConnection } from "@/features/sandbox/tools";
import { isUnderway, stepTimes } from "./stepTimes";

/** A wait over lunch would otherwise flatten every other bar. */
export const LONGEST_DRAWN_WAIT_MS = 30_000;

/** In milliseconds along the track. */
export type Bar = { start: number; lead: number; wait: number; work: number };
type Totals = { model: number; tool: number; waiting: number; sandbox: number };
export type Layout = { length: number; totals: Totals; barOf: (step: Step) => Bar };

type Cursor = Totals & { count: number; length: number; lastStart: number; lastStartedAt: string };

/**
 * A run's steps laid end to end, which leaves out the idle time between invocations.
 * Steps that have ended are placed once.
 */
class Track {
  readonly #steps: Step[];
  readonly #starts: number[] = [];
  readonly #settled: Cursor = {
    model: 0,
    tool: 0,
    waiting: 0,
    sandbox: 0,
    count: 0,
    length: 0,
    lastStart: 0,
    lastStartedAt: "",
  };

  constructor(steps: Step[]) {
    this.#steps = steps;
  }

  settle() {
    let step = this.#steps[this.#settled.count];
    while (step && !isUnderway(step)) {
      this.#place(step, this.#settled, 0);
      step = this.#steps[this.#settled.count];
    }
  }

  layOut(now: number): Layout {
    this.settle();
    const cursor = { ...this.#settled };
    for (const step of this.#steps.slice(cursor.count)) this.#place(step, cursor, now);
    const { length, model, tool, waiting, sandbox } = cursor;
    return {
      length: Math.max(length, 1),
      totals: { model, tool: Math.max(0, tool), waiting, sandbox },
      barOf: (step) => {
        const { leadMs, waitMs, workMs } = stepTimes(step, now);
        return {
          start: this.#starts[step.index] ?? 0,
          lead: leadMs,
          wait: drawnWait(waitMs),
          work: workMs,
        };
      },
    };
  }

  #place(step: Step, cursor: Cursor, now: number) {
    const { leadMs, waitMs, workMs } = stepTimes(step, now);
    cursor.waiting += waitMs;
    if (isConnection(step) && cursor.lastStartedAt) {
      // It happens within the call before it, which stands still while a person decides.
      const offset = Date.parse(step.started_at) - Date.parse(cursor.lastStartedAt);
      this.#starts[cursor.count++] = Math.min(cursor.lastStart + offset, cursor.length);
      cursor.tool -= waitMs;
      return;
    }
    this.#starts[cursor.count++] = cursor.length;
    if (step.kind === "message" || step.kind === "note") return;
    cursor[step.kind] += leadMs + workMs;
    cursor.lastStart = cursor.length + drawnWait(waitMs) - waitMs;
    cursor.lastStartedAt = step.started_at;
    cursor.length += leadMs + drawnWait(waitMs) + workMs;
  }
}

const drawnWait = (ms: number) => Math.min(ms, LONGEST_DRAWN_WAIT_MS);
const tracks = new WeakMap<Step[], Track>();

/** For a list of steps that grows in place. */
export function trackOf(steps: Step[]): Track {
  const track = tracks.get(steps) ?? new Track(steps);
  tracks.set(steps, track);
  return track;
}

const GROWTH = 1.2;

/**
 * A length that grows in leaps, so that the bars of a live run keep still in between,
 * and need no redrawing.
 */
export const withRoomToGrow = (length: number) =>
  GROWTH ** Math.ceil(Math.log(length) / Math.log(GROWTH));
