import type { RunTab } from "@/lib/route";

/** Only a run at rest has a digest. It opens on that, unless the address asks for another tab. */
export function shownTab(asked: RunTab | undefined, isAtRest: boolean): RunTab {
  const tab = asked ?? "digest";
  return tab === "digest" && !isAtRest ? "timeline" : tab;
}
