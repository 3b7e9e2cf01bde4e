import { useState } from "react";
import { useCommand, useCommandQuery } from "@/api/queries";
import { Button } from "@/components/Button";
import { CodeField } from "@/components/CodeField";
import { choicesOf, FieldRow, SelectField, TextField } from "@/components/Field";
import { Form } from "@/components/Form";
import { Notice, ProblemNotice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { ContextField } from "@/features/policy/ContextField";
import { parseContext } from "@/features/policy/context";
import { t } from "@/lib/text";
import {
  argumentsOfSchema,
  isOneLine,
  parseArguments,
  parseObject,
  type Typed,
} from "@/lib/toolArguments";
import { useDraft } from "@/lib/useDraft";
import { TrialResult } from "./TrialResult";
import "./Trial.css";

const CHANGE_FILE = "change_file";
const CHANGE_HINT = t(
  "Only path is needed. It also takes kind (added, modified or deleted), lines_added, lines_removed, lines, original_lines, tracked, restored and scripts_changed. An object step with files, deleted and deleted_tracked sets context.step.",
);

const BLANK = {
  tool: "sandbox_bash",
  otherTool: "",
  typed: {} as Typed,
  json: "{}",
  changeJson: '{"path": "tests/test_app.py", "kind": "deleted"}',
  context: "",
};

export function TryCall({ text }: { text: string }) {
  const tools = useCommandQuery("tools", {});
  const [form, setForm] = useDraft("policy-trial", BLANK, "session");
  const change = (changed: Partial<typeof BLANK>) => setForm({ ...form, ...changed });
  const [mistake, setMistake] = useState<string>();
  const trial = useCommand("try_call");

  const tool = tools.data?.find(({ name }) => name === form.tool);
  // Its schema has what a rule can read, but most of that may be left out here, and `step` added.
  const isChange = tool?.name === CHANGE_FILE;
  const fields = isChange ? [] : argumentsOfSchema(tool?.schema ?? null);
  const json = isChange ? form.changeJson : form.json;
  const input = fields.length > 0 ? parseArguments(fields, form.typed) : parseObject(json);
  const context = parseContext(form.context);
  const toolName = tool?.name ?? form.otherTool.trim();
  const wanted = input.value &&
    context.value && { text, call: { tool: toolName, input: input.value, context: context.value } };

  const isCurrent = JSON.stringify(wanted) === JSON.stringify(trial.variables);

  function submit() {
    setMistake(input.error);
    if (wanted) trial.mutate(wanted);
  }

  return (
    <Section title={t("Try a call")}>
      <Form className="card stack" isBusy={trial.isPending} onSubmit={submit}>
        <FieldRow>
          <SelectField
            label={t("Tool")}
            options={[
              ...choicesOf(tools.data?.map(({ name }) => name)),
              { value: "", label: t("Another tool…") },
            ]}
            value={tool?.name ?? ""}
            onValue={(name) => change({ tool: name })}
          />

          {!tool && (
            <TextField
              label={t("Tool name")}
              required
              value={form.otherTool}
              onValue={(otherTool) => change({ otherTool })}
            />
          )}
          <ContextField
            hint={t("Such as role=admin, hour_utc=9 or call_count=3.")}
            value={form.context}
            onValue={(typed) => change({ context: typed })}
          />
        </FieldRow>
        {fields.map(({ name, isList, isRequired }) => (
          <CodeField
            key={name}
            label={name}
            isOneLine={isOneLine(name)}
            hint={isList ? t("A JSON array, such as [1, 20].") : undefined}
            placeholder={isRequired ? undefined : t("Optional")}
            value={form.typed[name] ?? ""}
            onValue={(value) => change({ typed: { ...form.typed, [name]: value } })}
          />
        ))}
        {fields.length === 0 && (
          <CodeField
            label={t("Arguments")}
            hint={isChange ? CHANGE_HINT : t("A JSON object.")}
            rows={3}
            value={json}
            onValue={(typed) => change(isChange ? { changeJson: typed } : { json: typed })}
          />
        )}
        <div className="actions">
          <Button type="submit" disabled={trial.isPending}>
            {t("Try it")}
          </Button>
          <span className="small muted">
            {t("Judged by the text above, saved or not. Nothing runs.")}
          </span>
        </div>
        {mistake && mistake === input.error && <Notice tone="red" title={mistake} />}
        <ProblemNotice problem={(isCurrent ? trial.error : null) ?? tools.error} />
        {trial.isSuccess && (
          <TrialResult trial={trial.data} input={trial.variables.call.input} isStale={!isCurrent} />
        )}
      </Form>
    </Section>
  );
}
