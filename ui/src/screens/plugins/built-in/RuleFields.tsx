import type { HookRule, RuleAction, RuleSubject } from "@/api/generated";
import { choicesFrom, FieldRow, SelectField, TextField } from "@/components/Field";
import { t } from "@/lib/text";
import { actionFor, actionsOn, isOnTools } from "./hookRules";
import { ToolsField } from "./ToolsField";

const SUBJECTS = choicesFrom<RuleSubject>({
  prompt: t("A prompt"),
  arguments: t("A call's arguments"),
  result: t("A call's result"),
  answer: t("The agent's answer"),
});
const ACTIONS: Record<RuleAction, string> = {
  deny: t("Deny"),
  steer: t("Steer"),
  rewrite: t("Rewrite"),
  abort: t("Abort the run"),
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
          label={t("Looks at")}
          options={SUBJECTS}
          value={rule.on}
          onValue={(on) => onChange({ on, action: actionFor(on, rule.action) })}
        />
        {isOnTools(rule.on) && (
          <ToolsField
            label={t("Tools")}
            placeholder={t("Every tool")}
            items={rule.tools}
            onItems={(tools) => onChange({ tools })}
          />
        )}
        {rule.on === "arguments" && (
          <TextField
            label={t("Argument")}
            placeholder={t("Every argument")}
            value={rule.argument ?? ""}
            onValue={(argument) => onChange({ argument })}
          />
        )}
      </FieldRow>
      <FieldRow>
        <TextField
          label={t("Pattern")}
          className="input mono"
          required
          hint={t("A regular expression.")}
          value={rule.pattern}
          onValue={(pattern) => onChange({ pattern })}
        />
        <SelectField
          label={t("Action")}
          options={actions}
          value={rule.action}
          onValue={(action) => onChange({ action })}
        />
        {rule.action === "rewrite" && (
          <TextField
            label={t("Replacement")}
            className="input mono"
            hint={t("$1 is the first group.")}
            value={rule.replacement ?? ""}
            onValue={(replacement) => onChange({ replacement })}
          />
        )}
      </FieldRow>
      <TextField
        label={t("Message")}
        required={rule.action === "steer"}
        hint={
          rule.action === "steer"
            ? t("The guidance that the model gets.")
            : t("Optional: the reason, for the model and the timeline.")
        }
        value={rule.message ?? ""}
        onValue={(message) => onChange({ message })}
      />
    </>
  );
}
