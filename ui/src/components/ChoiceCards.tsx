import "./ChoiceCards.css";

type Props<Value> = {
  name: string;
  choices: { value: Value; label: string; description: string }[];
  chosen: Value;
  onChoose: (value: Value) => void;
};

/** Radio buttons, for a fieldset. */
export function ChoiceCards<Value extends string>({
  name,
  choices,
  chosen,
  onChoose,
}: Props<Value>) {
  return (
    <div className="choice-cards" data-name={name}>
      {choices.map(({ value, label, description }) => (
        <label key={value} className="choice-card">
          <input
            type="radio"
            name={name}
            value={value}
            checked={value === chosen}
            onChange={() => onChoose(value)}
          />
          <strong className="truncate">{label}</strong>
          <span className="choice-card-description small muted">{description}</span>
        </label>
      ))}
    </div>
  );
}
