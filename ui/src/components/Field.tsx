import { type ComponentProps, type ReactNode, useEffect, useId, useRef } from "react";
import { amountFault } from "@/lib/faults";
import { t } from "@/lib/text";
import "./Field.css";

type Labelled = {
  label: string;
  hint?: ReactNode;
  /**
   * What is wrong with the value.
   * It takes the hint's place, and keeps the form from being submitted.
   */
  fault?: string;
};
type Beside = { beside?: ReactNode };
type Control = {
  id: string;
  className: string;
  "aria-describedby"?: string;
  "aria-invalid"?: boolean;
};
type Editable<Tag extends "input" | "textarea"> = Labelled &
  ComponentProps<Tag> & { onValue: (value: string) => void };

function Field({
  label,
  hint,
  fault,
  beside,
  children,
}: Labelled & Beside & { children: (control: Control) => ReactNode }) {
  const id = useId();
  const row = useRef<HTMLDivElement>(null);
  useEffect(
    () => row.current?.querySelector<HTMLInputElement>(".input")?.setCustomValidity(fault ?? ""),
    [fault],
  );
  const note = fault ?? hint;
  const noteId = note ? `${id}-hint` : undefined;
  return (
    <div className="field stack">
      <label className="field-label" htmlFor={id}>
        {label}
      </label>
      <div className="field-row" ref={row}>
        {children({
          id,
          className: "input",
          "aria-describedby": noteId,
          "aria-invalid": fault ? true : undefined,
        })}
        {beside}
      </div>
      {note && (
        <p id={noteId} className="small muted" data-fault={fault !== undefined}>
          {note}
        </p>
      )}
    </div>
  );
}

/** The browser takes spaces for a value. */
function blankFault({ required, value }: { required?: boolean; value?: unknown }) {
  return required && typeof value === "string" && /^\s+$/.test(value)
    ? t("This needs more than spaces.")
    : undefined;
}

export function TextField({
  label,
  hint,
  fault,
  beside,
  onValue,
  ...props
}: Editable<"input"> & Beside) {
  return (
    <Field label={label} hint={hint} fault={fault ?? blankFault(props)} beside={beside}>
      {(control) => (
        <input
          autoComplete="off"
          spellCheck={false}
          {...control}
          {...props}
          onChange={(event) => onValue(event.target.value)}
        />
      )}
    </Field>
  );
}

/** The engine reads the amount, so it stays text as it was typed. */
export function MoneyField(props: Editable<"input">) {
  return (
    <TextField
      inputMode="decimal"
      data-money
      fault={amountFault(String(props.value ?? ""))}
      {...props}
    />
  );
}

export function TextArea({ label, hint, fault, onValue, ...props }: Editable<"textarea">) {
  return (
    <Field label={label} hint={hint} fault={fault ?? blankFault(props)}>
      {(control) => (
        <textarea {...control} {...props} onChange={(event) => onValue(event.target.value)} />
      )}
    </Field>
  );
}

export type Choice<Value = string> = { value: Value; label: string };

type SelectProps<Value> = Labelled &
  ComponentProps<"select"> & {
    options: Choice<Value>[];
    value: Value;
    onValue: (value: Value) => void;
  };

/** Its children, such as a placeholder, come before the `options`. */
export function SelectField<Value extends string>({
  label,
  hint,
  fault,
  options,
  onValue,
  children,
  ...props
}: SelectProps<Value>) {
  return (
    <Field label={label} hint={hint} fault={fault}>
      {(control) => (
        <select {...control} {...props} onChange={(event) => onValue(event.target.value as Value)}>
          {children}
          <SelectOptions options={options} />
        </select>
      )}
    </Field>
  );
}

export function SelectOptions({ options }: { options: Choice[] }) {
  return options.map(({ value, label }) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}

export const choicesFrom = <Value extends string>(labels: Record<Value, string>) =>
  Object.entries<string>(labels).map(([value, label]) => ({ value: value as Value, label }));

/** Choices whose labels follow from their values. */
export const choicesOf = (values: string[] = [], labelOf = (value: string) => value) =>
  values.map((value) => ({ value, label: labelOf(value) }));

/** Fields side by side, as far as they fit. */
export function FieldRow({ children }: { children: ReactNode }) {
  return <div className="field-columns">{children}</div>;
}
