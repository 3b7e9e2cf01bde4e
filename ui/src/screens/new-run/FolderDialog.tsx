import { useState } from "react";
import type { FolderSettings, PolicyChoice } from "@/api/generated";
import { refresh, useCommand } from "@/api/queries";
import { CodeField } from "@/components/CodeField";
import { choicesOf, FieldRow, SelectField, TextField } from "@/components/Field";
import { FormDialog } from "@/components/FormDialog";
import { ProblemNotice } from "@/components/Notice";
import { LinesField } from "@/features/options/ListFields";
import { baseName, policyName } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";
import { formatPairs, parsePairs } from "@/lib/pairs";
import { t } from "@/lib/text";

type Props = {
  folder: string;
  saved: FolderSettings;
  policies: PolicyChoice[];
  onSaved: (settings: FolderSettings) => void;
  onClose: () => void;
};

export function FolderDialog({ folder, saved, policies, onSaved, onClose }: Props) {
  const [typed, setTyped] = useState(saved);
  const [variables, setVariables] = useState(formatPairs(saved.env, "="));
  const env = parsePairs(variables, "=", saved.env);
  const change = (changed: Partial<FolderSettings>) => setTyped({ ...typed, ...changed });
  const save = useCommand("save_folder", async (_, { settings }) => {
    await refresh("folder_outlook");
    onSaved(settings);
    onClose();
  });
  // The configuration may name a policy file that is not among the choices.
  const names = new Set([...policies.map(({ name }) => name), saved.policy ?? []].flat());

  function submit() {
    if (!env.value) return;
    const setup = typed.setup?.trim() || null;
    const image = typed.image?.trim() || null;
    save.mutate({ workspace: folder, settings: { ...typed, setup, image, env: env.value } });
  }

  return (
    <FormDialog
      title={t("Settings for {{folder}}", { folder: visible(baseName(folder)) })}
      verb={t("Save folder")}
      isBusy={save.isPending}
      onSubmit={submit}
      onClose={onClose}
    >
      <CodeField
        label={t("Set-up command")}
        hint={t("Runs in the sandbox before the agent's first step, never on this computer.")}
        value={typed.setup ?? ""}
        onValue={(setup) => change({ setup })}
      />
      <CodeField
        label={t("Variables")}
        hint={t("NAME=value, one a line. The agent can read them, so keep secrets out.")}
        rows={2}
        fault={env.error}
        value={variables}
        onValue={setVariables}
      />
      <FieldRow>
        <TextField
          label={t("Image")}
          placeholder={t("The default")}
          value={typed.image ?? ""}
          onValue={(image) => change({ image })}
        />
        <SelectField
          label={t("Policy")}
          options={choicesOf([...names], policyName)}
          value={typed.policy ?? ""}
          onValue={(policy) => change({ policy: policy || null })}
        >
          <option value="">{t("The default")}</option>
        </SelectField>
      </FieldRow>
      <LinesField
        label={t("Ignored files to include")}
        hint={t("Paths that git ignores and the project needs in order to run, one a line.")}
        items={typed.include}
        onItems={(include) => change({ include })}
      />
      <LinesField
        label={t("Fixtures")}
        hint={t("Tracked files that the rule on secrets is not to cover, such as tests/*.pem.")}
        items={typed.fixtures}
        onItems={(fixtures) => change({ fixtures })}
      />
      <ProblemNotice problem={save.error} />
    </FormDialog>
  );
}
