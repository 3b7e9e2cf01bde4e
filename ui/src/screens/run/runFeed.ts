import { useEffect, useState } from "react";
import { flushSync } from "react-dom";
import type { Problem, RunView } from "@/api/generated";
import { fetchFirstTail } from "@/api/queries";
import { call, toProblem } from "@/api/transport";
import { coalesce, pause } from "@/lib/coalesce";
import { mergeView } from "./mergeView";
import { trackOf } from "./track";

const TAIL_GAP_MS = 100;
/**
 * A call that ends within this time is drawn once,
 * and its end does not wait for a frame of its start.
 */
const QUICK_CALL_MS = 12;
const PAINT_MS = 40;
const RETRY_MS = 1000;
const LONG_RUN_EVENTS = 4000;

/**
 * While `isTail`, the view holds only the end of the run,
 * and its steps count from the first one in it.
 */
type Feed = { view?: RunView; isTail?: boolean; problem?: Problem };

/** The whole view of a run, kept current by always having a request out for what is new. */
export function useRunView(run: string): Feed {
  const [feed, setFeed] = useState<Feed>({});

  useEffect(() => {
    let view: RunView | undefined;
    let mark = "";
    let showTimer: number | undefined;
    let isOpen = true;
    let isWhole = false;
    const report = (error: unknown) =>
      isOpen && setFeed((shown) => ({ ...shown, problem: toProblem(error) }));

    async function showTail(fetched = call("run_tail", { run })) {
      const tail = await fetched;
      if (!isOpen || isWhole || tail.summary.seq <= LONG_RUN_EVENTS) return;
      flushSync(() => setFeed({ view: tail, isTail: true }));
      // Reading the earlier steps would hold up its painting.
      await pause(PAINT_MS);
    }
    const refreshTail = coalesce(() => showTail().catch(report), TAIL_GAP_MS);

    function show() {
      clearTimeout(showTimer);
      // At once, or a frame that lacks the news may get in first.
      if (isOpen) flushSync(() => setFeed({ view }));
    }

    async function takeNews() {
      const known = view;
      const news = await call("run_news", { run, after: known?.through ?? 0, mark });
      if (!isOpen || (news.view.through === known?.through && news.mark === mark)) return;
      view = mergeView(known, news.view);
      mark = news.mark;
      // A page at a time, or the first paint would have to lay out every step.
      trackOf(view.steps).settle();
      isWhole ||= view.through >= view.summary.seq;
      if (!isWhole) {
        if (known && known.summary.seq !== view.summary.seq) refreshTail();
      } else if (
        view.summary.running_calls.length > 0 &&
        known?.summary.running_calls.length === 0
      ) {
        showTimer = setTimeout(show, QUICK_CALL_MS);
      } else show();
    }

    async function follow() {
      await showTail(fetchFirstTail(run)).catch(report);
      while (isOpen) {
        await takeNews().catch((error: unknown) => {
          report(error);
          // The next answer then comes at once, and takes the problem away.
          mark = "";
          return pause(RETRY_MS);
        });
      }
    }

    void follow();
    return () => {
      isOpen = false;
    };
  }, [run]);

  return feed;
}
