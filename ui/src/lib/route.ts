import { useSyncExternalStore } from "react";
import { type PageName, SCREENS } from "./screens";

const RUN_TABS = ["timeline", "conversation", "changes", "sandbox"] as const;

export type RunTab = (typeof RUN_TABS)[number];
export type Route = { screen: PageName } | { screen: "run"; run: string; tab: RunTab };

export const pageHref = (page: PageName) => `#/${page}`;
export const runHref = (run: string, tab: RunTab = "timeline") => `#/run/${run}/${tab}`;
export const toRunTab = (name?: string) => RUN_TABS.find((tab) => tab === name) ?? "timeline";

export function parseRoute(hash: string): Route {
  const [, screen, run, tab] = hash.split("/");
  if (screen === "run" && run) return { screen, run, tab: toRunTab(tab) };
  return { screen: SCREENS.find(({ page }) => page === screen)?.page ?? "new" };
}

export function navigate(href: string) {
  location.hash = href;
}

function onHashChange(notify: () => void) {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

export function useRoute(): Route {
  return parseRoute(useSyncExternalStore(onHashChange, () => location.hash));
}
