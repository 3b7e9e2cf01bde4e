import type { HookRule, RuleAction, RuleSubject } from "../../../api/generated";
import { FieldRow, SelectField, TextField } from "../../../components/Field";
import { NamesField } from "../../../components/options/ListFields";
import { actionFor, actionsOn, isOnTools } from "./hookRules";

const SUBJECTS: { on: RuleSubject; label: string }[] = [
  { on: "prompt", label: "A prompt" },
  { on: "arguments", label: "A call's arguments" },
  { on: "result", label: "A call's result" },
  { on: "answer", label: "The agent's answer" },
];
const ACTIONS: Record<RuleAction, string> = {
  deny: "Deny",
  steer: "Steer",
  rewrite: "Rewrite",
  abort: "Abort the run",
};

export function RuleFields({ rule, onChange }: { rule: HookRule; onChange: (changed: Partial<HookRule>) => void }) {
  const actions = actionsOn(rule.on);

  function chooseSubject(chosen: string) {
    const on = SUBJECTS.find((subject) => subject.on === chosen)?.on ?? rule.on;
    onChange({ on, action: actionFor(on, rule.action) });
  }

  return (
    <>
      <FieldRow>
        <SelectField label="Looks at" value={rule.on} onValue={chooseSubject}>
          {SUBJECTS.map(({ on, label }) => (
            <option key={on} value={on}>
              {label}
            </option>
          ))}
        </SelectField>
        {isOnTools(rule.on) && (
          <NamesField
            label="Tools"
            placeholder="Every tool"
            items={rule.tools}
            onItems={(tools) => onChange({ tools })}
          />
        )}
        {rule.on === "arguments" && (
          <TextField
            label="Argument"
            placeholder="Every argument"
            value={rule.argument ?? ""}
            onValue={(argument) => onChange({ argument })}
          />
        )}
      </FieldRow>
      <FieldRow>
        <TextField
          label="Pattern"
          className="input mono"
          required
          hint="A regular expression."
          value={rule.pattern}
          onValue={(pattern) => onChange({ pattern })}
        />
        <SelectField
          label="Action"
          value={rule.action}
          onValue={(chosen) => onChange({ action: actions.find((action) => action === chosen) ?? rule.action })}
        >
          {actions.map((action) => (
            <option key={action} value={action}>
              {ACTIONS[action]}
            </option>
          ))}
        </SelectField>
        {rule.action === "rewrite" && (
          <TextField
            label="Replacement"
            className="input mono"
            hint="$1 is the first group."
            value={rule.replacement ?? ""}
            onValue={(replacement) => onChange({ replacement })}
          />
        )}
      </FieldRow>
      <TextField
        label="Message"
        required={rule.action === "steer"}
        hint={
          rule.action === "steer"
            ? "The guidance that the model gets."
            : "Optional: the reason, for the model and the timeline."
        }
        value={rule.message ?? ""}
        onValue={(message) => onChange({ message })}
      />
    </>
  );
}
