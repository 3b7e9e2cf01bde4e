import { useEffect, useRef } from "react";
import { parseContext } from "../lib/context";
import { TextField } from "./Field";

type Props = { hint: string; value: string; onValue: (value: string) => void };

/** Keeps its form from being submitted while it cannot be read. */
export function ContextField({ hint, value, onValue }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const { error } = parseContext(value);
  useEffect(() => input.current?.setCustomValidity(error ?? ""), [error]);
  return (
    <TextField
      ref={input}
      label="Context"
      className="input mono"
      placeholder="key=value key=value"
      hint={error ?? hint}
      aria-invalid={error !== undefined}
      value={value}
      onValue={onValue}
    />
  );
}
