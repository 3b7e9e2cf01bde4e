import * as ToggleGroup from "@radix-ui/react-toggle-group";
import { choicesFrom } from "./Field";
import "./Segmented.css";

type Props<Value extends string> = {
  label: string;
  options: Record<Value, string>;
  value: Value;
  onValue: (value: Value) => void;
};

export function Segmented<Value extends string>({ label, options, value, onValue }: Props<Value>) {
  return (
    <ToggleGroup.Root
      className="segmented"
      type="single"
      aria-label={label}
      value={value}
      // Pressing the chosen segment reports an empty value.
      onValueChange={(chosen) => onValue((chosen as Value) || value)}
    >
      {choicesFrom(options).map((option) => (
        <ToggleGroup.Item key={option.value} className="segment" value={option.value}>
          {option.label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
