import { useState } from "react";
import type { RunSummary } from "@/api/generated";
import { useCommand, useSettings } from "@/api/queries";
import { choicesOf, FieldRow, MoneyField, SelectField, TextArea } from "@/components/Field";
import { FormDialog } from "@/components/FormDialog";
import { ProblemNotice } from "@/components/Notice";
import { modelChoices } from "@/features/model/modelChoices";
import { policyName } from "@/lib/format";
import { navigate, runHref } from "@/lib/route";
import { t } from "@/lib/text";
import { useDraft } from "@/lib/useDraft";

export function ForkDialog({
  run,
  step,
  onClose,
}: {
  run: RunSummary;
  step: number;
  onClose: () => void;
}) {
  const { data: settings } = useSettings();
  const policies = settings?.policies.map(({ name }) => name);
  const [prompt, setPrompt] = useDraft(`fork:${run.id}`, "");
  const [model, setModel] = useState("");
  const [policy, setPolicy] = useState("");
  const [budget, setBudget] = useState("");
  const start = useCommand("fork_run", (fork) => {
    setPrompt("");
    navigate(runHref(fork, "timeline"));
  });

  function cancel() {
    setPrompt("");
    onClose();
  }

  function submit() {
    const fork = {
      prompt: prompt.trim() ? prompt : null,
      model: model || null,
      policies: policy ? [policy] : [],
      budget: budget.trim() || null,
    };
    start.mutate({ run: run.id, step, fork });
  }

  return (
    <FormDialog
      title={t("Fork this run")}
      verb={t("Start fork")}
      isBusy={start.isPending}
      onSubmit={submit}
      onClose={cancel}
    >
      <p className="muted">
        {t(
          "A new run starts with the conversation and the files as they were after this step. This run stays as it is.",
        )}
      </p>
      <TextArea
        label={t("Prompt")}
        rows={4}
        placeholder={t("What should the agent do from here?")}
        hint={t("Can be left empty if the agent has something to answer at this step.")}
        value={prompt}
        onValue={setPrompt}
      />
      <FieldRow>
        <SelectField
          label={t("Model")}
          options={modelChoices(settings?.models)}
          value={model}
          onValue={setModel}
        >
          <option value="">
            {run.setup.tour ? t("The default") : t("Same ({{name}})", { name: run.setup.model })}
          </option>
        </SelectField>
        <SelectField
          label={t("Policy")}
          options={choicesOf(policies, policyName)}
          value={policy}
          onValue={setPolicy}
        >
          <option value="">
            {t("Same ({{name}})", { name: run.setup.policies.map(policyName).join(" + ") })}
          </option>
        </SelectField>
        <MoneyField
          label={t("Budget")}
          placeholder={String(run.budget_usd)}
          value={budget}
          onValue={setBudget}
        />
      </FieldRow>
      <ProblemNotice problem={start.error} />
    </FormDialog>
  );
}
