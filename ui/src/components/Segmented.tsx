import * as ToggleGroup from "@radix-ui/react-toggle-group";
import type { ChoiceProps } from "./Field";
import "./Segmented.css";

export function Segmented<Value extends string>({
  label,
  options,
  value,
  onValue,
}: ChoiceProps<Value>) {
  return (
    <ToggleGroup.Root
      className="segmented"
      type="single"
      aria-label={label}
      value={value}
      // Pressing the chosen segment reports an empty value.
      onValueChange={(chosen) =>
        onValue(options.find((option) => option.value === chosen)?.value ?? value)
      }
    >
      {options.map((option) => (
        <ToggleGroup.Item key={option.value} className="segment" value={option.value}>
          {option.label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
