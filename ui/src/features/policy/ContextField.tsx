import { TextField } from "@/components/Field";
import { t } from "@/lib/text";
import { parseContext } from "./context";

type Props = { hint: string; value: string; onValue: (value: string) => void };

export function ContextField({ hint, value, onValue }: Props) {
  return (
    <TextField
      label={t("Context")}
      className="input mono"
      placeholder={t("key=value key=value")}
      hint={hint}
      fault={parseContext(value).error}
      value={value}
      onValue={onValue}
    />
  );
}
