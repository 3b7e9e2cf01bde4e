import type { PolicyChoice } from "@/api/generated";
import { ChoiceCards } from "@/components/ChoiceCards";
import { capitalized, policyName } from "@/lib/format";

type Props = { policies: PolicyChoice[]; chosen: string; onChoose: (name: string) => void };

export function PolicyPicker({ policies, chosen, onChoose }: Props) {
  const choices = policies.map((policy) => ({
    value: policy.name,
    label: policyName(policy.name),
    description: withoutName(policy),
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

/** A preset's description starts with its own name. */
function withoutName({ name, description }: PolicyChoice): string {
  const prefix = `${policyName(name)}: `;
  const rest = description.startsWith(prefix) ? description.slice(prefix.length) : description;
  return capitalized(rest);
}
