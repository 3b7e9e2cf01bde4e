import { type ReactElement, useLayoutEffect, useState } from "react";
import type { Overview, Problem, Settings } from "./api/generated";
import { refreshConfiguration, useOverview, useSettings } from "./api/queries";
import { Button } from "./components/Button";
import { ErrorBoundary } from "./components/ErrorBoundary";
import { ProblemNotice } from "./components/Notice";
import { ApprovalAnnouncer } from "./features/approval/ApprovalAnnouncer";
import { useLauncher } from "./features/palette/useLauncher";
import { Sidebar } from "./features/sidebar/Sidebar";
import { focusScreen } from "./lib/focus";
import { type Route, useRoute } from "./lib/route";
import { t } from "./lib/text";
import { keepDraftsFor } from "./lib/useDraft";
import { NewRunScreen } from "./screens/new-run/NewRunScreen";
import { SetupScreen } from "./screens/setup/SetupScreen";
import { type LaterScreens, useLaterScreens } from "./screens/useLaterScreens";
import "./App.css";

type Loaded = { overview: Overview; settings: Settings };

export function App() {
  const overview = useOverview();
  const settings = useSettings();
  const problem = overview.error ?? settings.error;

  if (!overview.data || !settings.data) {
    return (
      problem && (
        <main className="app-failure">
          <h1>{t("Paddock could not start")}</h1>
          <ProblemNotice
            problem={problem}
            action={<Button onClick={refreshConfiguration}>{t("Try again")}</Button>}
          />
        </main>
      )
    );
  }
  keepDraftsFor(settings.data.config_file);
  return <Shell overview={overview.data} settings={settings.data} problem={problem} />;
}

function Shell({ overview, settings, problem }: Loaded & { problem: Problem | null }) {
  const route = useRoute();
  const launcher = useLauncher();
  const place = route.screen === "run" ? route.run : route.screen;
  const later = useLaterScreens(route, launcher.overlay !== undefined);
  const { RunScreen, others } = later;
  const isDrawn = route.screen === "new" || Boolean(route.screen === "run" ? RunScreen : others);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each new screen takes the focus
  useLayoutEffect(focusScreen, [place, isDrawn]);

  return (
    <div className="app">
      <button type="button" className="skip-link" onClick={focusScreen}>
        {t("Skip to content")}
      </button>
      <Sidebar route={route} overview={overview} onPalette={() => launcher.open("palette")} />
      <main className="app-main" tabIndex={-1}>
        <ProblemNotice problem={problem} />
        <ErrorBoundary key={place} title={t("This screen cannot be shown")}>
          <Screen route={route} later={later} overview={overview} settings={settings} />
        </ErrorBoundary>
      </main>
      <ApprovalAnnouncer approvals={overview.approvals} />
      {others && launcher.overlay === "palette" && (
        <others.Palette overview={overview} launcher={launcher} />
      )}
      {others && launcher.overlay === "help" && <others.ShortcutHelp launcher={launcher} />}
    </div>
  );
}

function Screen({
  route,
  later: { RunScreen, others },
  overview,
  settings,
}: Loaded & { route: Route; later: LaterScreens }): ReactElement | null {
  if (route.screen === "new")
    return <Home preset={route.preset} overview={overview} settings={settings} />;
  if (route.screen === "run") {
    const { run, tab, seq } = route;
    return RunScreen ? (
      <RunScreen run={run} tab={tab} seq={seq} approvals={overview.approvals} />
    ) : null;
  }
  if (!others) return null;
  switch (route.screen) {
    case "inbox":
      return <others.InboxScreen overview={overview} />;
    case "history":
      return <others.HistoryScreen />;
    case "policies":
      return <others.PoliciesScreen defaultPolicy={settings.defaults.policy} />;
    case "plugins":
      return <others.PluginsScreen settings={settings} />;
    case "spending":
      return <others.SpendingScreen />;
    case "settings":
      return <others.SettingsScreen settings={settings} />;
  }
}

function Home({ overview, settings, preset }: Loaded & { preset?: string }) {
  // Decided once, so that a run from the command line does not take a half-filled form away.
  const [hadNoRuns] = useState(overview.active.length + overview.recent.length === 0);
  const isFirstRun = hadNoRuns && settings.models.length === 0 && !settings.problem;
  return isFirstRun ? (
    <SetupScreen />
  ) : (
    <NewRunScreen preset={preset} overview={overview} settings={settings} />
  );
}
