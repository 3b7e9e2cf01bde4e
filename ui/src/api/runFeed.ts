import { useEffect, useState } from "react";
import { coalesce } from "../lib/coalesce";
import { trackOf } from "../lib/track";
import type { Problem, RunView } from "./generated";
import { mergeView } from "./mergeView";
import { call, toProblem } from "./transport";

const FRAME_GAP_MS = 8;
const TAIL_GAP_MS = 100;
const LONG_RUN_EVENTS = 4000;
const openRuns = new Map<string, () => void>();

/** While `isTail`, the view holds only the end of the run, and its steps count from the first one in it. */
type Feed = { view?: RunView; isTail?: boolean; problem?: Problem };

export function refreshOpenRun(run: string) {
  openRuns.get(run)?.();
}

/** The whole view of a run, kept current by asking for what is new. */
export function useRunView(run: string): Feed {
  const [feed, setFeed] = useState<Feed>({});

  useEffect(() => {
    let view: RunView | undefined;
    let isOpen = true;
    let isWhole = false;
    const report = (error: unknown) => isOpen && setFeed((shown) => ({ ...shown, problem: toProblem(error) }));

    async function showTail() {
      const tail = await call("run_tail", { run });
      if (isOpen && !isWhole && tail.summary.seq > LONG_RUN_EVENTS) setFeed({ view: tail, isTail: true });
    }

    async function catchUp() {
      while (isOpen) {
        view = mergeView(view, await call("run_view", { run, after: view?.through ?? 0 }));
        // A page at a time, or the first paint would have to lay out every step.
        trackOf(view.steps).settle();
        const isCurrent = view.through >= view.summary.seq;
        isWhole ||= isCurrent;
        if (isOpen && isWhole) setFeed({ view });
        if (isCurrent) return;
      }
    }

    const firstTail = showTail().catch(report);
    const fetchTail = coalesce(() => showTail().catch(report), TAIL_GAP_MS);
    const fetchNews = coalesce(() => firstTail.then(catchUp).catch(report), FRAME_GAP_MS);
    openRuns.set(run, () => {
      if (!isWhole) fetchTail();
      fetchNews();
    });
    fetchNews();
    return () => {
      isOpen = false;
      openRuns.delete(run);
    };
  }, [run]);

  return feed;
}
