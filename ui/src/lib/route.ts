import { useSyncExternalStore } from "react";
import { type PageName, SCREENS } from "./screens";

const RUN_TABS = ["digest", "timeline", "conversation", "changes", "sandbox"] as const;

export type RunTab = (typeof RUN_TABS)[number];
export type Route =
  | { screen: PageName; preset?: string }
  | { screen: "run"; run: string; tab?: RunTab; seq?: number };

export const pageHref = (page: PageName) => `#/${page}`;
/** Without a tab, the run's screen chooses one. */
export const runHref = (run: string, tab?: RunTab) => `#/run/${run}${tab ? `/${tab}` : ""}`;
/** Opens the step that an event belongs to. */
export const eventHref = (run: string, seq: number) => `${runHref(run, "timeline")}/${seq}`;
export const presetHref = (preset: string) =>
  `${pageHref("new")}/${new URLSearchParams({ preset })}`;
export const toRunTab = (name?: string) => RUN_TABS.find((tab) => tab === name);

function parseRoute(hash: string): Route {
  const [, screen, subject, tab, seq] = hash.split("/");
  if (screen === "run" && subject)
    return { screen, run: subject, tab: toRunTab(tab), seq: Number(seq) || undefined };
  if (screen === "new")
    return { screen, preset: new URLSearchParams(subject).get("preset") ?? undefined };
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
