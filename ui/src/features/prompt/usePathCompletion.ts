import { type KeyboardEvent, type SyntheticEvent, useId, useRef, useState } from "react";
import { useCommandQuery } from "@/api/queries";
import { isSame } from "@/lib/isSame";
import { belongsToInputMethod } from "@/lib/keys";
import { completion, type Mention, mentionAt } from "./mention";

export type PathCompletion = ReturnType<typeof usePathCompletion>;

/** Offers the folder's paths after an `@`. The text area takes `field`, and `PathList` the rest. */
export function usePathCompletion(workspace: string, text: string) {
  const listId = useId();
  const ref = useRef<HTMLTextAreaElement>(null);
  const [found, setFound] = useState<Mention>();
  const [dismissedAt, setDismissedAt] = useState<number>();
  const [wanted, setWanted] = useState(0);

  // The text can also change without the caret, as when it is sent.
  const isCurrent = found && text.startsWith(`@${found.typed}`, found.start);
  const mention = isCurrent && found.start !== dismissedAt ? found : undefined;
  const { data } = useCommandQuery(
    "complete_paths",
    { workspace, typed: mention?.typed ?? "" },
    {
      enabled: mention !== undefined && workspace.trim() !== "",
      gcTime: 0,
      // Or the list would blink at each key.
      placeholderData: (previous) => (mention?.typed ? previous : undefined),
    },
  );
  const paths = (mention && data) ?? [];
  const isOpen = paths.length > 0;
  const active = Math.min(wanted, paths.length - 1);

  function followCaret({ currentTarget: field }: SyntheticEvent<HTMLTextAreaElement>) {
    const { value, selectionStart, selectionEnd } = field;
    const next = selectionStart === selectionEnd ? mentionAt(value, selectionEnd) : undefined;
    if (isSame(next, found)) return;
    setFound(next);
    setWanted(0);
    if (next?.start !== dismissedAt) setDismissedAt(undefined);
  }

  function choose(path: string | undefined) {
    if (!mention || path === undefined) return;
    const edit = completion(text, mention, path);
    ref.current?.setSelectionRange(edit.start, edit.end);
    // Unlike a new value, this can be undone, and leaves the caret after the path.
    document.execCommand("insertText", false, edit.text);
  }

  /** Prevents the default of a key that it takes. */
  function onKeyDown(event: KeyboardEvent) {
    const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
    const isChord = ctrlKey || metaKey || altKey || shiftKey;
    if (!isOpen || isChord || belongsToInputMethod(event.nativeEvent)) return;
    if (key === "ArrowDown") setWanted((active + 1) % paths.length);
    else if (key === "ArrowUp") setWanted((active + paths.length - 1) % paths.length);
    else if (key === "Enter" || key === "Tab") choose(paths[active]);
    else if (key === "Escape") setDismissedAt(mention?.start);
    else return;
    event.preventDefault();
  }

  const optionId = (index: number) => `${listId}-${index}`;
  const field = {
    ref,
    "aria-autocomplete": "list" as const,
    "aria-controls": isOpen ? listId : undefined,
    "aria-activedescendant": isOpen ? optionId(active) : undefined,
    onInput: followCaret,
    onSelect: followCaret,
    onBlur: () => setFound(undefined),
    onKeyDown,
  };
  return { field, listId, optionId, paths, active, choose };
}
