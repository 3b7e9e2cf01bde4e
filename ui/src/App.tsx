import { useState } from "react";
import type { Overview, Settings } from "./api/generated";
import { useOverview, useSettings } from "./api/queries";
import { ApprovalAnnouncer } from "./components/approval/ApprovalAnnouncer";
import { ProblemNotice } from "./components/Notice";
import { Sidebar } from "./components/sidebar/Sidebar";
import { type Route, useRoute } from "./lib/route";
import { HistoryScreen } from "./screens/history/HistoryScreen";
import { InboxScreen } from "./screens/inbox/InboxScreen";
import { NewRunScreen } from "./screens/new-run/NewRunScreen";
import { PoliciesScreen } from "./screens/policies/PoliciesScreen";
import { RunScreen } from "./screens/run/RunScreen";
import { SettingsScreen } from "./screens/settings/SettingsScreen";
import { SetupScreen } from "./screens/setup/SetupScreen";
import "./App.css";

type Loaded = { overview: Overview; settings: Settings };

export function App() {
  const route = useRoute();
  const overview = useOverview();
  const settings = useSettings();
  const problem = overview.error ?? settings.error;

  if (!overview.data || !settings.data) {
    return (
      problem && (
        <main className="app-failure">
          <h1>Paddock could not start</h1>
          <ProblemNotice problem={problem} />
        </main>
      )
    );
  }
  return (
    <div className="app">
      <Sidebar route={route} overview={overview.data} />
      <main className="app-main">
        <ProblemNotice problem={problem} />
        <Screen route={route} overview={overview.data} settings={settings.data} />
      </main>
      <ApprovalAnnouncer approvals={overview.data.approvals} />
    </div>
  );
}

function Screen({ route, overview, settings }: Loaded & { route: Route }) {
  switch (route.screen) {
    case "new":
      return <Home overview={overview} settings={settings} />;
    case "inbox":
      return <InboxScreen overview={overview} />;
    case "history":
      return <HistoryScreen />;
    case "policies":
      return <PoliciesScreen defaultPolicy={settings.defaults.policy} />;
    case "settings":
      return <SettingsScreen settings={settings} />;
    case "run":
      return <RunScreen key={route.run} run={route.run} tab={route.tab} approvals={overview.approvals} />;
  }
}

function Home({ overview, settings }: Loaded) {
  // Decided once, so that a run from the command line does not take a half-filled form away.
  const [hadNoRuns] = useState(overview.active.length + overview.recent.length === 0);
  const isFirstRun = hadNoRuns && settings.models.length === 0 && !settings.problem;
  return isFirstRun ? <SetupScreen /> : <NewRunScreen settings={settings} />;
}
