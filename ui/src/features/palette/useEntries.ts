import { Bookmark, Compass, Keyboard, KeyRound, Play, Square, SunMoon } from "lucide-react";
import type { Overview, RunSummary } from "@/api/generated";
import { useOptions } from "@/api/options";
import { useCommand } from "@/api/queries";
import { choicesFrom } from "@/components/Field";
import { chooseTab } from "@/components/PageTabs";
import { baseName } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";
import { pageHref, presetHref, runHref, useRoute } from "@/lib/route";
import { type PageName, SCREENS } from "@/lib/screens";
import { HELP_KEY } from "@/lib/shortcuts";
import { t } from "@/lib/text";
import { chooseTheme, THEMES } from "@/lib/theme";
import { runName } from "../runs/status";
import { useTour } from "../tour/useTour";
import type { Entry, Group } from "./entries";
import type { Launcher } from "./useLauncher";

/** What people look for on a screen, where its name does not say. */
const SCREEN_WORDS: Partial<Record<PageName, string>> = {
  inbox: t("approvals requests questions"),
  history: t("search decisions"),
  policies: t("policy rules cedar"),
  plugins: t("mcp servers hooks skills steering"),
  spending: t("costs"),
  settings: t("models keys budgets defaults network slack"),
};

/**
 * What the palette offers.
 * Nothing here answers a request: that is done where the request can be read.
 */
export function useEntries(overview: Overview, { open, close, goTo }: Launcher) {
  const route = useRoute();
  const tour = useTour(goTo);
  const stop = useCommand("stop_run", close);
  const shown = overview.active.find(({ id }) => route.screen === "run" && id === route.run);

  const screens = SCREENS.map(({ page, label, icon, key }) => ({
    id: `screen:${page}`,
    label,
    icon,
    keywords: `${t("go to")} ${SCREEN_WORDS[page] ?? ""}`,
    shortcut: key,
    choose() {
      if (page === "policies") chooseTab(page, "rules");
      goTo(pageHref(page));
    },
  }));
  const grants: Entry = {
    id: "screen:grants",
    label: t("Grants"),
    icon: KeyRound,
    keywords: t("go to always allow revoke"),
    choose() {
      chooseTab("policies", "grants");
      goTo(pageHref("policies"));
    },
  };
  const runEntry = (run: RunSummary): Entry => ({
    id: `run:${run.id}`,
    label: runName(run),
    icon: Play,
    keywords: run.setup.tour ? undefined : baseName(run.setup.workspace),
    run,
    choose: () => goTo(runHref(run.id)),
  });
  const presets = Object.keys(useOptions().data?.presets ?? {}).map((name) => ({
    id: `preset:${name}`,
    label: visible(name),
    icon: Bookmark,
    keywords: t("new run from preset"),
    choose: () => goTo(presetHref(name)),
  }));
  const themes = choicesFrom(THEMES).map(({ value, label }) => ({
    id: `theme:${value}`,
    label: t("{{name}} theme", { name: label }),
    icon: SunMoon,
    keywords: t("switch appearance"),
    choose() {
      chooseTheme(value);
      close();
    },
  }));
  const actions: Entry[] = [
    {
      id: "tour",
      label: t("Take the tour"),
      icon: Compass,
      choose: tour.start,
    },
    {
      id: "shortcuts",
      label: t("Keyboard shortcuts"),
      icon: Keyboard,
      keywords: t("help keys"),
      shortcut: HELP_KEY,
      choose: () => open("help"),
    },
  ];
  if (tour.error?.code === "docker") {
    actions.push({
      id: "virtual-tour",
      label: t("Use the virtual shell"),
      icon: Compass,
      keywords: t("take the tour"),
      choose: tour.startVirtual,
    });
  }
  if (shown) {
    actions.push({
      id: "stop",
      label: t("Stop this run"),
      icon: Square,
      choose: () => stop.mutate({ run: shown.id }),
    });
  }

  const groups: Group[] = [
    { heading: t("Go to"), entries: [...screens, grants] },
    { heading: t("Actions"), entries: actions },
    { heading: t("Presets"), entries: presets },
    { heading: t("Active runs"), entries: overview.active.map(runEntry) },
    { heading: t("Recent runs"), entries: overview.recent.map(runEntry) },
    { heading: t("Appearance"), entries: themes },
  ];
  return { groups, isBusy: tour.isPending || stop.isPending, problem: stop.error ?? tour.error };
}
