import type { PolicyChoice } from "@/api/generated";
import { ChoiceCards } from "@/components/ChoiceCards";
import { policyName } from "@/lib/format";

type Props = { policies: PolicyChoice[]; chosen: string; onChoose: (name: string) => void };

export function PolicyPicker({ policies, chosen, onChoose }: Props) {
  const choices = policies.map((policy) => ({
    value: policy.name,
    label: policyName(policy.name),
    description: policy.description,
  }));
  return (
    <ChoiceCards
      legend="Policy"
      name="policy"
      choices={choices}
      chosen={chosen}
      onChoose={onChoose}
    />
  );
}
