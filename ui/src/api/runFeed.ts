import { useEffect, useState } from "react";
import { coalesce } from "../lib/coalesce";
import type { Problem, RunView } from "./generated";
import { mergeView } from "./mergeView";
import { call, toProblem } from "./transport";

const FRAME_GAP_MS = 33;
const openRuns = new Map<string, () => void>();

export function refreshOpenRun(run: string) {
  openRuns.get(run)?.();
}

/** The whole view of a run, kept current by asking for what is new. */
export function useRunView(run: string) {
  const [state, setState] = useState<{ view?: RunView; problem?: Problem }>({});

  useEffect(() => {
    let view: RunView | undefined;
    let isOpen = true;
    const fetchNews = coalesce(async () => {
      try {
        view = mergeView(view, await call("run_view", { run, after: view?.through ?? 0 }));
        if (isOpen) setState({ view });
        if (isOpen && view.through < view.summary.seq) fetchNews();
      } catch (error) {
        if (isOpen) setState({ view, problem: toProblem(error) });
      }
    }, FRAME_GAP_MS);
    openRuns.set(run, fetchNews);
    fetchNews();
    return () => {
      isOpen = false;
      openRuns.delete(run);
    };
  }, [run]);

  return state;
}
