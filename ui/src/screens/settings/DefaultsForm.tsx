import { useState } from "react";
import type { Defaults, Settings } from "../../api/generated";
import { refreshConfiguration, useCommand } from "../../api/queries";
import { Button } from "../../components/Button";
import { FieldRow, MoneyField, SelectField, TextField } from "../../components/Field";
import { Form } from "../../components/Form";
import { ProblemNotice } from "../../components/Notice";
import { Section } from "../../components/Page";
import { policyName } from "../../lib/format";

type Fields = Omit<Defaults, "max_steps"> & { max_steps: string };

export function DefaultsForm({ settings: { defaults, policies } }: { settings: Settings }) {
  // Only edits are held, so that saving does not undo what was changed elsewhere.
  const [edits, setEdits] = useState<Partial<Fields>>({});
  const save = useCommand("save_defaults", () => refreshConfiguration().then(() => setEdits({})));
  const fields: Fields = { ...defaults, max_steps: String(defaults.max_steps), ...edits };
  const bind = (name: Exclude<keyof Fields, "model">) => ({
    value: fields[name],
    onValue: (value: string) => setEdits({ ...edits, [name]: value }),
  });

  return (
    <Section title="Defaults">
      <Form
        className="card stack"
        isBusy={save.isPending}
        onSubmit={() => save.mutate({ defaults: { ...fields, max_steps: Number(fields.max_steps) } })}
      >
        <FieldRow>
          <SelectField label="Policy" {...bind("policy")}>
            {policies.map(({ name }) => (
              <option key={name} value={name}>
                {policyName(name)}
              </option>
            ))}
          </SelectField>
          <MoneyField label="Run budget" required {...bind("run_budget")} />
          <MoneyField label="Day budget" placeholder="No limit" {...bind("day_budget")} />
          <TextField label="Step limit" type="number" min={1} max={1_000_000} required {...bind("max_steps")} />
        </FieldRow>
        <TextField label="Image" hint="The container image that the agent works in." {...bind("image")} />
        <ProblemNotice problem={save.error} />
        <div className="actions">
          <Button variant="primary" type="submit" disabled={save.isPending}>
            Save defaults
          </Button>
          <span className="muted" role="status">
            {save.isSuccess && Object.keys(edits).length === 0 && "Saved"}
          </span>
        </div>
      </Form>
    </Section>
  );
}
