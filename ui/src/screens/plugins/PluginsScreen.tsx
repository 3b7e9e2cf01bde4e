import * as Tabs from "@radix-ui/react-tabs";
import { useEffect } from "react";
import type { Settings } from "../../api/generated";
import { refresh } from "../../api/queries";
import { ConfigurationProblem } from "../../components/ConfigurationProblem";
import { Page } from "../../components/Page";
import { HooksForm } from "./built-in/HooksForm";
import { InjectionForm } from "./built-in/InjectionForm";
import { LoopGuardForm } from "./built-in/LoopGuardForm";
import { OffloadForm } from "./built-in/OffloadForm";
import { SkillsForm } from "./built-in/SkillsForm";
import { SteeringForm } from "./built-in/SteeringForm";
import { Installed } from "./installed/Installed";
import "../../components/Tabs.css";
import "./PluginsScreen.css";

export function PluginsScreen({ settings }: { settings: Settings }) {
  // The file may have been edited by hand.
  useEffect(() => void refresh("settings"), []);
  const tabs = [
    { name: "Installed", content: <Installed settings={settings} /> },
    { name: "Hook patterns", content: <HooksForm /> },
    {
      name: "Steering",
      content: (
        <>
          <SteeringForm />
          <LoopGuardForm />
        </>
      ),
    },
    {
      name: "Context",
      content: (
        <>
          <InjectionForm />
          <OffloadForm />
          <SkillsForm />
        </>
      ),
    },
  ];
  return (
    <Page title="Plugins" lead="Give the agent more tools, and shape what it does and what it is told.">
      <ConfigurationProblem settings={settings} />
      <Tabs.Root className="plugins" defaultValue="0">
        <Tabs.List className="tab-list" aria-label="Plugins">
          {tabs.map(({ name }, place) => (
            <Tabs.Trigger key={name} className="tab" value={String(place)}>
              {name}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {tabs.map(({ name, content }, place) => (
          <Tabs.Content key={name} className="plugins-pane" value={String(place)} tabIndex={-1}>
            <div className="stack">{content}</div>
          </Tabs.Content>
        ))}
      </Tabs.Root>
    </Page>
  );
}
