import { type ReactNode, useState } from "react";
import type { ModelSettings, Problem, RunSummary } from "@/api/generated";
import { refresh } from "@/api/queries";
import { call } from "@/api/transport";
import { useAction } from "@/api/useAction";
import { SubmitButton } from "@/components/Button";
import { MoneyField, SelectField } from "@/components/Field";
import { Form } from "@/components/Form";
import { Notice, ProblemNotice } from "@/components/Notice";
import { suggestBudget } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";
import { rich } from "@/lib/richText";
import { pageHref } from "@/lib/route";
import { t } from "@/lib/text";
import { modelChoices } from "../model/modelChoices";
import { useResume } from "./useResume";
import "./ResumeForms.css";

type Props = {
  verb: string;
  request: { isPending: boolean; error: Problem | null };
  onSubmit: () => void;
  children: ReactNode;
};

function ResumeForm({ verb, request, onSubmit, children }: Props) {
  return (
    <Form className="resume-form actions" isBusy={request.isPending} onSubmit={onSubmit}>
      {children}
      <SubmitButton disabled={request.isPending}>{verb}</SubmitButton>
      <ProblemNotice problem={request.error} />
    </Form>
  );
}

export function RaiseBudgetForm({ run, neededUsd }: { run: RunSummary; neededUsd: number }) {
  const [budget, setBudget] = useState(() => suggestBudget(neededUsd, run.budget_usd));
  const resume = useResume(run.id);
  return (
    <ResumeForm
      verb={t("Raise and resume")}
      request={resume}
      onSubmit={() => resume.start({ budget })}
    >
      <MoneyField label={t("New budget")} required value={budget} onValue={setBudget} />
    </ResumeForm>
  );
}

export function PriceForm({ run }: { run: RunSummary }) {
  const [input, setInput] = useState("");
  const [output, setOutput] = useState("");
  const save = useAction({
    async mutationFn() {
      await call("set_price", {
        model: run.setup.model,
        price: { input, output, cache_read: "", cache_write: "" },
      });
      void refresh("settings");
      await call("resume_run", { run: run.id, budget: null, model: null });
    },
  });
  return (
    <ResumeForm verb={t("Save price and resume")} request={save} onSubmit={save.mutate}>
      <MoneyField label={t("Input price")} required value={input} onValue={setInput} />
      <MoneyField label={t("Output price")} required value={output} onValue={setOutput} />
    </ResumeForm>
  );
}

/** For a run whose model is no longer configured. */
export function AnotherModelForm({ run, models }: { run: RunSummary; models: ModelSettings[] }) {
  const [chosen, setChosen] = useState<string>();
  const model = (models.find(({ name }) => name === chosen) ?? models[0])?.name;
  const resume = useResume(run.id);
  return (
    <Notice
      tone="amber"
      title={t("The model “{{model}}” is no longer set up", { model: visible(run.setup.model) })}
    >
      {model === undefined ? (
        <p>
          {rich("Add a model in <link>Settings</link> to go on.", {
            link: (text) => <a href={pageHref("settings")}>{text}</a>,
          })}
        </p>
      ) : (
        <ResumeForm
          verb={t("Resume with this model")}
          request={resume}
          onSubmit={() => resume.start({ model })}
        >
          <SelectField
            label={t("Another model")}
            options={modelChoices(models)}
            value={model}
            onValue={setChosen}
          />
        </ResumeForm>
      )}
    </Notice>
  );
}
