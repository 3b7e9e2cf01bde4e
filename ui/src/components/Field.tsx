import { type ComponentProps, type ReactNode, useId } from "react";
import "./Field.css";

type Labelled = { label: string; hint?: ReactNode; beside?: ReactNode };
type Control = { id: string; className: string; "aria-describedby"?: string };
type Editable<Tag extends "input" | "select" | "textarea"> = Labelled &
  ComponentProps<Tag> & { onValue: (value: string) => void };

function Field({ label, hint, beside, children }: Labelled & { children: (control: Control) => ReactNode }) {
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div className="field">
      <label className="field-label" htmlFor={id}>
        {label}
      </label>
      <div className="field-row">
        {children({ id, className: "input", "aria-describedby": hintId })}
        {beside}
      </div>
      {hint && (
        <p id={hintId} className="small muted">
          {hint}
        </p>
      )}
    </div>
  );
}

export function TextField({ label, hint, beside, onValue, ...props }: Editable<"input">) {
  return (
    <Field label={label} hint={hint} beside={beside}>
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
  return <TextField inputMode="decimal" data-money {...props} />;
}

export function TextArea({ label, hint, beside, onValue, ...props }: Editable<"textarea">) {
  return (
    <Field label={label} hint={hint} beside={beside}>
      {(control) => <textarea {...control} {...props} onChange={(event) => onValue(event.target.value)} />}
    </Field>
  );
}

export function SelectField({ label, hint, beside, onValue, ...props }: Editable<"select">) {
  return (
    <Field label={label} hint={hint} beside={beside}>
      {(control) => <select {...control} {...props} onChange={(event) => onValue(event.target.value)} />}
    </Field>
  );
}

/** Fields side by side, as far as they fit. */
export function FieldRow({ children }: { children: ReactNode }) {
  return <div className="field-columns">{children}</div>;
}
