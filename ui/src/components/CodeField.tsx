import type { ComponentProps } from "react";
import { visible } from "@/lib/hiddenCharacters";
import { t } from "@/lib/text";
import { CodeBlock } from "./CodeBlock";
import { TextArea, TextField } from "./Field";

const MOST_ROWS = 12;
const COLUMNS = 40;

type Props = Pick<
  ComponentProps<typeof TextArea>,
  "label" | "hint" | "fault" | "placeholder" | "required" | "rows" | "onValue"
> & {
  value: string;
  isOneLine?: boolean;
  onBlur?: () => void;
};

const AS_TYPED = {
  className: "input mono",
  spellCheck: false,
  autoCapitalize: "off",
  autoCorrect: "off",
};

/** A field cannot spell out hidden characters, so a copy below it does. */
export function CodeField({ value, rows = 1, isOneLine = false, ...props }: Props) {
  const needed = value
    .split("\n")
    .reduce((sum, line) => sum + Math.max(1, Math.ceil(line.length / COLUMNS)), 0);
  return (
    <div className="stack-tight">
      {isOneLine ? (
        <TextField {...AS_TYPED} value={value} {...props} />
      ) : (
        <TextArea
          {...AS_TYPED}
          rows={Math.min(MOST_ROWS, Math.max(rows, needed))}
          value={value}
          {...props}
        />
      )}
      {visible(value) !== value && (
        <CodeBlock label={t("With its hidden characters")} text={value} whole />
      )}
    </div>
  );
}
