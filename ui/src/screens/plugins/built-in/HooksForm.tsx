import { Checkbox } from "@/components/Checkbox";
import { ItemList } from "@/features/options/ItemList";
import { LinesField } from "@/features/options/ListFields";
import { OptionsForm } from "@/features/options/OptionsForm";
import { t } from "@/lib/text";
import { BLANK_RULE, tidyRule } from "./hookRules";
import { RuleFields } from "./RuleFields";
import { SecretsField } from "./SecretsField";
import { ToolsField } from "./ToolsField";

export function HooksForm() {
  return (
    <OptionsForm
      section="hooks"
      title={t("Hook patterns")}
      lead={t(
        "Cancel calls, mask results, and act on what matches a pattern. What a hook does shows in the timeline.",
      )}
      tidy={(hooks) => ({ ...hooks, rules: hooks.rules.map(tidyRule) })}
    >
      {(hooks, set) => (
        <>
          <ToolsField
            label={t("Blocked tools")}
            hint={t("Names, separated by commas. A name may end in *.")}
            items={hooks.blocked_tools}
            onItems={(blocked_tools) => set({ ...hooks, blocked_tools })}
          />
          <SecretsField
            setting={hooks.mask_secrets}
            onSetting={(mask_secrets) => set({ ...hooks, mask_secrets })}
          />
          <Checkbox
            label={t("Mask personal data")}
            hint={t("Hides data such as email addresses in results.")}
            checked={hooks.mask_personal_data}
            onChecked={(mask_personal_data) => set({ ...hooks, mask_personal_data })}
          />
          <LinesField
            label={t("Mask patterns")}
            hint={t("Regular expressions for more to mask, one on each line.")}
            items={hooks.mask_patterns}
            onItems={(mask_patterns) => set({ ...hooks, mask_patterns })}
          />
          <ItemList
            noun={t("rule")}
            items={hooks.rules}
            blank={BLANK_RULE}
            onItems={(rules) => set({ ...hooks, rules })}
          >
            {(rule, change) => <RuleFields rule={rule} onChange={change} />}
          </ItemList>
        </>
      )}
    </OptionsForm>
  );
}
