import { belongsToInputMethod, consents, type Keystroke } from "@/lib/keys";

type InboxAction = "next" | "previous" | "approve" | "grant" | "deny" | "edit";

/**
 * What has the focus: a place for text, a list of choices, Deny, another part of the card,
 * or none of them.
 */
export type Focus = "text" | "choice" | "deny" | "card" | "elsewhere";

const LETTERS = new Map<string, InboxAction>([
  ["j", "next"],
  ["k", "previous"],
  ["d", "deny"],
  ["e", "edit"],
]);
const ARROWS = new Map<string, InboxAction>([
  ["ArrowDown", "next"],
  ["ArrowUp", "previous"],
]);

/** A plain key only moves, or opens a field. */
export function inboxAction(stroke: Keystroke, focus: Focus): InboxAction | undefined {
  if (focus === "text") return undefined;
  if (consents(stroke) && focus !== "deny") return stroke.shiftKey ? "grant" : "approve";
  const { key, repeat, ctrlKey, metaKey, altKey } = stroke;
  if (focus === "choice" || repeat || ctrlKey || metaKey || altKey || belongsToInputMethod(stroke))
    return undefined;
  // In the card, the arrows scroll the command or choose a rule.
  return LETTERS.get(key) ?? (focus === "elsewhere" ? ARROWS.get(key) : undefined);
}

export function focusOf(target: Element): Focus {
  if (target.matches("textarea, input:not([type=radio], [type=checkbox])")) return "text";
  if (target.matches("select")) return "choice";
  if (target.matches("[data-denies]")) return "deny";
  return target.closest(".approval") ? "card" : "elsewhere";
}
