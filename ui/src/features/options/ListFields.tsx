import { type ReactNode, useState } from "react";
import { CodeField } from "@/components/CodeField";
import { TextField } from "@/components/Field";
import { splitLines, splitNames } from "@/lib/lists";

type Props = {
  label: string;
  hint?: string;
  fault?: string;
  placeholder?: string;
  items: string[];
  onItems: (items: string[]) => void;
};

export function NamesField({ items, onItems, ...props }: Props & { beside?: ReactNode }) {
  return <TextField {...props} {...useListText(items, onItems, splitNames, ", ")} />;
}

export function LinesField({ items, onItems, ...props }: Props) {
  return <CodeField rows={2} {...props} {...useListText(items, onItems, splitLines, "\n")} />;
}

/** Shows the text as it was typed, separators included, for as long as it means `items`. */
function useListText(
  items: string[],
  onItems: Props["onItems"],
  split: (text: string) => string[],
  separator: string,
) {
  const [typed, setTyped] = useState("");
  const joined = items.join(separator);
  return {
    value: split(typed).join(separator) === joined ? typed : joined,
    onValue(text: string) {
      setTyped(text);
      onItems(split(text));
    },
  };
}
