import { belongsToInputMethod } from "../../lib/keys";

export type InboxAction = "next" | "previous" | "approve" | "deny" | "edit";
type Stroke = Pick<
  KeyboardEvent,
  "key" | "keyCode" | "repeat" | "ctrlKey" | "metaKey" | "altKey" | "isComposing"
>;

const ACTIONS = new Map<string, InboxAction>([
  ["j", "next"],
  ["ArrowDown", "next"],
  ["k", "previous"],
  ["ArrowUp", "previous"],
  ["a", "approve"],
  ["d", "deny"],
  ["e", "edit"],
]);

/** A key that is held down must not work through the queue, and Ctrl+A is not an approval. */
export function inboxAction(stroke: Stroke): InboxAction | undefined {
  const { key, repeat, ctrlKey, metaKey, altKey } = stroke;
  return repeat || ctrlKey || metaKey || altKey || belongsToInputMethod(stroke)
    ? undefined
    : ACTIONS.get(key);
}
