import type { HookRule, RuleAction, RuleSubject } from "@/api/generated";
import { choicesFrom, FieldRow, SelectField, TextField } from "@/components/Field";
import { actionFor, actionsOn, isOnTools } from "./hookRules";
import { ToolsField } from "./ToolsField";

const SUBJECTS = choicesFrom<RuleSubject>({
  prompt: "A prompt",
  arguments: "A call's arguments",
  result: "A call's result",
  answer: "The agent's answer",
});
const ACTIONS: Record<RuleAction, string> = {
  deny: "Deny",
  steer: "Steer",
  rewrite: "Rewrite",
  abort: "Abort the run",
};

export function RuleFields({
  rule,
  onChange,
}: {
  rule: HookRule;
  onChange: (changed: Partial<HookRule>) => void;
}) {
  const actions = actionsOn(rule.on).map((action) => ({ value: action, label: ACTIONS[action] }));
  return (
    <>
      <FieldRow>
        <SelectField
          label="Looks at"
          options={SUBJECTS}
          value={rule.on}
          onValue={(on) => onChange({ on, action: actionFor(on, rule.action) })}
        />
        {isOnTools(rule.on) && (
          <ToolsField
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
          options={actions}
          value={rule.action}
          onValue={(action) => onChange({ action })}
        />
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
