import * as ToggleGroup from "@radix-ui/react-toggle-group";
import "./Segmented.css";

type Props<Value> = {
  label: string;
  options: readonly { value: Value; label: string }[];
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
