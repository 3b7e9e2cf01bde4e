import type { ReactNode } from "react";
import "./ChoiceCards.css";

type Props<Value> = {
  legend: string;
  name: string;
  choices: { value: Value; label: string; description: string }[];
  chosen: Value;
  onChoose: (value: Value) => void;
  /** What follows from the choice. */
  children?: ReactNode;
};

export function ChoiceCards<Value extends string>({
  legend,
  name,
  choices,
  chosen,
  onChoose,
  children,
}: Props<Value>) {
  return (
    <fieldset>
      <legend className="field-label">{legend}</legend>
      <div className="stack">
        <div className="choice-cards" data-name={name}>
          {choices.map(({ value, label, description }) => (
            <label key={value} className="choice-card">
              <input
                type="radio"
                name={name}
                value={value}
                checked={value === chosen}
                onChange={() => onChoose(value)}
                // Pressing what is only checked by default chooses it too.
                onClick={() => value === chosen && onChoose(value)}
              />
              <strong className="truncate">{label}</strong>
              <span className="choice-card-description small muted">{description}</span>
            </label>
          ))}
        </div>
        {children}
      </div>
    </fieldset>
  );
}
