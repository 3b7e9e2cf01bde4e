import { type ReactElement, useEffect, useState } from "react";
import type { Overview, Problem, Settings } from "./api/generated";
import { refreshConfiguration, useOverview, useSettings } from "./api/queries";
import { ApprovalAnnouncer } from "./components/approval/ApprovalAnnouncer";
import { Button } from "./components/Button";
import { ErrorBoundary } from "./components/ErrorBoundary";
import { ProblemNotice } from "./components/Notice";
import { Palette } from "./components/palette/Palette";
import { ShortcutHelp } from "./components/palette/ShortcutHelp";
import { useLauncher } from "./components/palette/useLauncher";
import { Sidebar } from "./components/sidebar/Sidebar";
import { focusScreen } from "./lib/focus";
import { type Route, useRoute } from "./lib/route";
import { HistoryScreen } from "./screens/history/HistoryScreen";
import { InboxScreen } from "./screens/inbox/InboxScreen";
import { NewRunScreen } from "./screens/new-run/NewRunScreen";
import { PluginsScreen } from "./screens/plugins/PluginsScreen";
import { PoliciesScreen } from "./screens/policies/PoliciesScreen";
import { RunScreen } from "./screens/run/RunScreen";
import { SettingsScreen } from "./screens/settings/SettingsScreen";
import { SetupScreen } from "./screens/setup/SetupScreen";
import { SpendingScreen } from "./screens/spending/SpendingScreen";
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
          <h1>Paddock could not start</h1>
          <ProblemNotice problem={problem} action={<Button onClick={refreshConfiguration}>Try again</Button>} />
        </main>
      )
    );
  }
  return <Shell overview={overview.data} settings={settings.data} problem={problem} />;
}

function Shell({ overview, settings, problem }: Loaded & { problem: Problem | null }) {
  const route = useRoute();
  const launcher = useLauncher();
  const place = route.screen === "run" ? route.run : route.screen;
  // biome-ignore lint/correctness/useExhaustiveDependencies: each new screen takes the focus
  useEffect(focusScreen, [place]);

  return (
    <div className="app">
      <button type="button" className="skip-link" onClick={focusScreen}>
        Skip to content
      </button>
      <Sidebar route={route} overview={overview} onPalette={() => launcher.open("palette")} />
      <main className="app-main" tabIndex={-1}>
        <ProblemNotice problem={problem} />
        <ErrorBoundary key={place} title="This screen cannot be shown">
          <Screen route={route} overview={overview} settings={settings} />
        </ErrorBoundary>
      </main>
      <ApprovalAnnouncer approvals={overview.approvals} />
      {launcher.overlay === "palette" && <Palette overview={overview} launcher={launcher} />}
      {launcher.overlay === "help" && <ShortcutHelp launcher={launcher} />}
    </div>
  );
}

function Screen({ route, overview, settings }: Loaded & { route: Route }): ReactElement {
  switch (route.screen) {
    case "new":
      return <Home preset={route.preset} overview={overview} settings={settings} />;
    case "inbox":
      return <InboxScreen overview={overview} />;
    case "history":
      return <HistoryScreen />;
    case "policies":
      return <PoliciesScreen defaultPolicy={settings.defaults.policy} />;
    case "plugins":
      return <PluginsScreen settings={settings} />;
    case "spending":
      return <SpendingScreen />;
    case "settings":
      return <SettingsScreen settings={settings} />;
    case "run":
      return <RunScreen run={route.run} tab={route.tab} seq={route.seq} approvals={overview.approvals} />;
  }
}

function Home({ overview, settings, preset }: Loaded & { preset?: string }) {
  // Decided once, so that a run from the command line does not take a half-filled form away.
  const [hadNoRuns] = useState(overview.active.length + overview.recent.length === 0);
  const isFirstRun = hadNoRuns && settings.models.length === 0 && !settings.problem;
  return isFirstRun ? <SetupScreen /> : <NewRunScreen preset={preset} settings={settings} />;
}
