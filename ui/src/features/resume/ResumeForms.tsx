import { useState } from "react";
import type { RunSummary } from "../../api/generated";
import { refresh } from "../../api/queries";
import { call } from "../../api/transport";
import { useAct } from "../../api/useAct";
import { Button } from "../../components/Button";
import { MoneyField } from "../../components/Field";
import { Form } from "../../components/Form";
import { ProblemNotice } from "../../components/Notice";
import { suggestBudget } from "../../lib/format";
import { useResume } from "./useResume";
import "./ResumeForms.css";

export function RaiseBudgetForm({ run, neededUsd }: { run: RunSummary; neededUsd: number }) {
  const [budget, setBudget] = useState(() => suggestBudget(neededUsd, run.budget_usd));
  const resume = useResume(run.id);
  return (
    <Form
      className="resume-form"
      isBusy={resume.isPending}
      onSubmit={() => resume.start({ budget })}
    >
      <MoneyField label="New budget" required value={budget} onValue={setBudget} />
      <Button variant="primary" type="submit" disabled={resume.isPending}>
        Raise and resume
      </Button>
      <ProblemNotice problem={resume.error} />
    </Form>
  );
}

export function PriceForm({ run }: { run: RunSummary }) {
  const [input, setInput] = useState("");
  const [output, setOutput] = useState("");
  const save = useAct({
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
    <Form className="resume-form" isBusy={save.isPending} onSubmit={save.mutate}>
      <MoneyField label="Input price" required value={input} onValue={setInput} />
      <MoneyField label="Output price" required value={output} onValue={setOutput} />
      <Button variant="primary" type="submit" disabled={save.isPending}>
        Save price and resume
      </Button>
      <ProblemNotice problem={save.error} />
    </Form>
  );
}
