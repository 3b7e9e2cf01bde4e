import type { PolicyChoice } from "@/api/generated";
import { ChoiceCards } from "@/components/ChoiceCards";
import { engineText } from "@/lib/engineText";
import { isPresetPolicy, policyName } from "@/lib/format";
import { t } from "@/lib/text";

type Props = { policies: PolicyChoice[]; chosen: string; onChoose: (name: string) => void };

export function PolicyPicker({ policies, chosen, onChoose }: Props) {
  const choices = policies.map((policy) => ({
    value: policy.name,
    label: policyName(policy.name),
    description: isPresetPolicy(policy.name) ? engineText(policy.description) : policy.description,
  }));
  return (
    <ChoiceCards
      legend={t("Policy")}
      name="policy"
      choices={choices}
      chosen={chosen}
      onChoose={onChoose}
    />
  );
}
