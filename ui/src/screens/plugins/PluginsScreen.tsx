import { useEffect } from "react";
import type { Settings } from "@/api/generated";
import { refresh } from "@/api/queries";
import { Page } from "@/components/Page";
import { PageTabs } from "@/components/PageTabs";
import { ConfigurationProblem } from "@/features/options/ConfigurationProblem";
import { t } from "@/lib/text";
import { InjectionForm, OffloadForm, SkillsForm } from "./built-in/ContextForms";
import { HooksForm } from "./built-in/HooksForm";
import { LoopGuardForm, SteeringForm } from "./built-in/SteeringForms";
import { Installed } from "./installed/Installed";
import "./PluginsScreen.css";

export function PluginsScreen({ settings }: { settings: Settings }) {
  // The file may have been edited by hand.
  useEffect(() => void refresh("settings"), []);
  const tabs = [
    { value: "installed", label: t("Installed"), content: <Installed settings={settings} /> },
    { value: "hooks", label: t("Hook patterns"), content: <HooksForm /> },
    {
      value: "steering",
      label: t("Steering"),
      content: (
        <div className="stack">
          <SteeringForm />
          <LoopGuardForm />
        </div>
      ),
    },
    {
      value: "context",
      label: t("Context"),
      content: (
        <div className="stack">
          <InjectionForm />
          <OffloadForm />
          <SkillsForm />
        </div>
      ),
    },
  ];
  return (
    <Page
      title={t("Plugins")}
      lead={t("Give the agent more tools, and shape what it does and what it is told.")}
    >
      <ConfigurationProblem settings={settings} />
      <PageTabs label={t("Plugins")} screen="plugins" tabs={tabs} />
    </Page>
  );
}
