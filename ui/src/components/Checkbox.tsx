import "./Checkbox.css";

type Props = {
  label: string;
  hint?: string;
  checked: boolean;
  onChecked: (checked: boolean) => void;
};

export function Checkbox({ label, hint, checked, onChecked }: Props) {
  return (
    <label className="checkbox">
      <input
        type="checkbox"
        checked={checked}
        onChange={(event) => onChecked(event.target.checked)}
      />
      <span>{label}</span>
      {hint && <span className="checkbox-hint small muted">{hint}</span>}
    </label>
  );
}
