import type { PolicyChoice } from "../../api/generated";
import { capitalized, policyName } from "../../lib/format";
import "./PolicyPicker.css";

type Props = { policies: PolicyChoice[]; chosen: string; onChoose: (name: string) => void };

export function PolicyPicker({ policies, chosen, onChoose }: Props) {
  return (
    <fieldset>
      <legend className="field-label">Policy</legend>
      <div className="policy-choices">
        {policies.map((policy) => (
          <label key={policy.name} className="policy-choice">
            <input
              type="radio"
              name="policy"
              value={policy.name}
              checked={policy.name === chosen}
              onChange={() => onChoose(policy.name)}
            />
            <strong className="truncate">{policyName(policy.name)}</strong>
            <span className="policy-description small muted">{withoutName(policy)}</span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}

/** A preset's description starts with its own name. */
function withoutName({ name, description }: PolicyChoice): string {
  const prefix = `${policyName(name)}: `;
  const rest = description.startsWith(prefix) ? description.slice(prefix.length) : description;
  return capitalized(rest);
}
