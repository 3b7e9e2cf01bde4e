import type { ReactNode } from "react";
import type { Settings } from "@/api/generated";
import { choicesOf, FieldRow, SelectField } from "@/components/Field";
import { modelChoices } from "@/features/model/modelChoices";
import { agentLabel } from "@/features/runs/agents";
import { t } from "@/lib/text";
import type { Draft } from "./draft";

/** What a draft comes to. A pick that the settings no longer allow gives way to the default. */
export function chooseAgent({ agents, models, defaults }: Settings, draft: Draft) {
  const agent = agents.find(({ name }) => name === draft.agent);
  const usable = models.filter(({ name }) => agent?.models.includes(name) ?? true);
  const named = (wanted?: string | null) => usable.find(({ name }) => name === wanted);
  const model = named(draft.model) ?? named(defaults.model) ?? usable[0];
  return { agent: agent?.name ?? null, model: model?.name ?? null, usable };
}

type Props = {
  settings: Settings;
  draft: Draft;
  onChange: (changed: Partial<Draft>) => void;
  children: ReactNode;
};

/** Its children go in the same row. */
export function AgentFields({ settings, draft, onChange, children }: Props) {
  const { agent, model, usable } = chooseAgent(settings, draft);
  const names = settings.agents.map(({ name }) => name);
  const lacksModel = agent !== null && usable.length === 0;
  return (
    <FieldRow>
      <SelectField
        label={t("Agent")}
        hint={agent && t("Runs in the container, without the model's key.")}
        options={choicesOf(names, agentLabel)}
        value={agent ?? ""}
        onValue={(name) => onChange({ agent: name || undefined, model: undefined })}
      >
        <option value="">{t("Paddock's own")}</option>
      </SelectField>
      <SelectField
        label={t("Model")}
        hint={lacksModel && t("None of your models has the API that this agent needs.")}
        disabled={usable.length === 0}
        options={modelChoices(usable)}
        value={model ?? ""}
        onValue={(name) => onChange({ model: name })}
      >
        {usable.length === 0 && <option value="">{t("None")}</option>}
      </SelectField>
      {children}
    </FieldRow>
  );
}
