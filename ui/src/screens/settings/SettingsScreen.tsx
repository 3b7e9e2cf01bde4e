import { useEffect } from "react";
import type { Settings } from "@/api/generated";
import { refresh } from "@/api/queries";
import { Fact, Facts } from "@/components/Facts";
import { Page, Section } from "@/components/Page";
import { Segmented } from "@/components/Segmented";
import { HealthChecks } from "@/features/health/HealthChecks";
import { ConfigurationProblem } from "@/features/options/ConfigurationProblem";
import { t } from "@/lib/text";
import { chooseTheme, THEMES, useChosenTheme } from "@/lib/theme";
import { Agents } from "./Agents";
import { DefaultsForm } from "./DefaultsForm";
import { Disk } from "./Disk";
import { HistoryForm } from "./HistoryForm";
import { ModelList } from "./ModelList";
import { NetworkForm } from "./NetworkForm";
import { SearchForm } from "./SearchForm";
import { SlackForm } from "./SlackForm";
import { TelemetryForm } from "./TelemetryForm";

export function SettingsScreen({ settings }: { settings: Settings }) {
  // The file may have been edited by hand.
  useEffect(() => void refresh("settings"), []);
  const isUnreadable = settings.problem !== null;
  return (
    <Page title={t("Settings")}>
      <ConfigurationProblem settings={settings} />
      <HealthChecks title={t("Health")} />
      <fieldset disabled={isUnreadable}>
        <ModelList settings={settings} />
      </fieldset>
      <Agents />
      <fieldset disabled={isUnreadable}>
        <DefaultsForm settings={settings} />
      </fieldset>
      <fieldset disabled={isUnreadable}>
        <SlackForm slack={settings.slack} />
      </fieldset>
      <NetworkForm />
      <SearchForm />
      <HistoryForm />
      <Disk />
      <TelemetryForm />
      <Appearance />
      <Section title={t("Files")}>
        <div className="card">
          <Facts>
            <Fact name={t("Configuration")}>
              <code>{settings.config_file}</code>
            </Fact>
            <Fact name={t("Logs")}>
              <code>{settings.log_folder}</code>
            </Fact>
          </Facts>
        </div>
      </Section>
    </Page>
  );
}

function Appearance() {
  const theme = useChosenTheme();
  return (
    <Section title={t("Appearance")}>
      <div className="card spread">
        {t("Theme")}
        <Segmented label={t("Theme")} options={THEMES} value={theme} onValue={chooseTheme} />
      </div>
    </Section>
  );
}
