import type { ComponentProps } from "react";
import { visible } from "../lib/hiddenCharacters";
import { CodeBlock } from "./CodeBlock";
import { TextArea } from "./Field";

const MOST_ROWS = 12;
const COLUMNS = 40;

/** A text area cannot spell out hidden characters, so a copy below it does. */
export function CodeField({
  value,
  rows = 1,
  ...props
}: ComponentProps<typeof TextArea> & { value: string }) {
  const needed = value
    .split("\n")
    .reduce((sum, line) => sum + Math.max(1, Math.ceil(line.length / COLUMNS)), 0);
  return (
    <div className="stack-tight">
      <TextArea
        className="input mono"
        spellCheck={false}
        autoCapitalize="off"
        autoCorrect="off"
        rows={Math.min(MOST_ROWS, Math.max(rows, needed))}
        value={value}
        {...props}
      />
      {visible(value) !== value && (
        <CodeBlock label="With its hidden characters" text={value} whole />
      )}
    </div>
  );
}
