import { TextField } from "@/components/Field";
import { parseContext } from "./context";

type Props = { hint: string; value: string; onValue: (value: string) => void };

export function ContextField({ hint, value, onValue }: Props) {
  return (
    <TextField
      label="Context"
      className="input mono"
      placeholder="key=value key=value"
      hint={hint}
      fault={parseContext(value).error}
      value={value}
      onValue={onValue}
    />
  );
}
