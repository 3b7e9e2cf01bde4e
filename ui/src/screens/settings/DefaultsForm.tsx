import { useRef } from "react";
import type { Settings } from "@/api/generated";
import { refreshConfiguration, useCommand } from "@/api/queries";
import { Button, SubmitButton } from "@/components/Button";
import { choicesOf, FieldRow, MoneyField, SelectField, TextField } from "@/components/Field";
import { Form } from "@/components/Form";
import { ProblemNotice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { policyName } from "@/lib/format";
import { isSame } from "@/lib/isSame";
import { t } from "@/lib/text";
import { useEdits } from "@/lib/useEdits";

// Three decimals are enough to give back the same whole seconds.
const toMinutes = (seconds: number | null) =>
  seconds === null ? "" : String(Number((seconds / 60).toFixed(3)));
const toSeconds = (minutes: string) => (minutes === "" ? null : Math.round(Number(minutes) * 60));

export function DefaultsForm({ settings: { defaults, policies } }: { settings: Settings }) {
  const { model, approval_timeout_seconds, ...shown } = defaults;
  const { fields, isEdited, bind, forget } = useEdits("defaults", {
    ...shown,
    max_steps: String(defaults.max_steps),
    timeout_minutes: toMinutes(approval_timeout_seconds),
  });
  const sent = useRef(fields);
  const save = useCommand("save_defaults", () =>
    refreshConfiguration().then(() => forget(sent.current)),
  );

  function submit() {
    sent.current = fields;
    const { max_steps, timeout_minutes, ...rest } = fields;
    save.mutate({
      defaults: {
        ...rest,
        model,
        max_steps: Number(max_steps),
        approval_timeout_seconds: toSeconds(timeout_minutes),
      },
    });
  }

  return (
    <Section title={t("Defaults")}>
      <Form className="card stack" isBusy={save.isPending} onSubmit={submit}>
        <FieldRow>
          <SelectField
            label={t("Policy")}
            options={choicesOf(
              policies.map(({ name }) => name),
              policyName,
            )}
            {...bind("policy")}
          />
          <MoneyField label={t("Run budget")} required {...bind("run_budget")} />
          <MoneyField label={t("Day budget")} placeholder={t("No limit")} {...bind("day_budget")} />
          <MoneyField
            label={t("Month budget")}
            placeholder={t("No limit")}
            {...bind("month_budget")}
          />
        </FieldRow>
        <FieldRow>
          <TextField
            label={t("Step limit")}
            type="number"
            min={1}
            max={1_000_000}
            required
            {...bind("max_steps")}
          />
          <TextField
            label={t("Image")}
            hint={t("For runs whose sandbox is a new container.")}
            {...bind("image")}
          />
          <TextField
            label={t("Deny unanswered requests after")}
            hint={t("In minutes. Left empty, a request waits for you.")}
            placeholder={t("Never")}
            type="number"
            min={0.01}
            max={1_000_000}
            step="any"
            {...bind("timeout_minutes")}
          />
        </FieldRow>
        {isSame(sent.current, fields) && <ProblemNotice problem={save.error} />}
        <div className="actions">
          <SubmitButton disabled={save.isPending}>{t("Save defaults")}</SubmitButton>
          {isEdited && <Button onClick={() => forget()}>{t("Revert")}</Button>}
          <span className="muted" role="status">
            {isEdited ? t("Not saved yet") : save.isSuccess && t("Saved")}
          </span>
        </div>
      </Form>
    </Section>
  );
}
