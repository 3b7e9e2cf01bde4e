import { useEffect } from "react";
import { prefetchTail } from "@/api/queries";
import type { Route } from "@/lib/route";
import { useScript } from "@/lib/useScript";
import { loadMarkdown } from "./run/conversation/Markdown";

const loadRunScreen = () => import("./run/RunScreen");
const loadOthers = () => import("./later");

/** Long enough for the first screen to have been painted. */
const SOON_MS = 30;
/** Long enough for it to have settled, and shorter than anyone takes to leave it. */
const LATER_MS = 300;

export type LaterScreens = ReturnType<typeof useLaterScreens>;

/**
 * Everything but the first screen is loaded after that has been drawn, or as soon as it is needed.
 * The run screen comes first, since a notification leads straight to it.
 */
export function useLaterScreens(route: Route, hasOverlay: boolean) {
  const run = route.screen === "run" ? route.run : undefined;
  const needsOthers = hasOverlay || (route.screen !== "new" && run === undefined);
  const RunScreen = useScript(loadRunScreen, run === undefined ? SOON_MS : 0)?.RunScreen;
  const others = useScript(loadOthers, needsOthers ? 0 : LATER_MS);
  useScript(loadMarkdown, LATER_MS);
  useEffect(() => {
    if (run !== undefined && !RunScreen) void prefetchTail(run);
  }, [run, RunScreen]);
  return { RunScreen, others };
}
