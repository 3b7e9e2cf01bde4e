export type Keystroke = Pick<
  KeyboardEvent,
  "key" | "keyCode" | "isComposing" | "repeat" | "shiftKey" | "ctrlKey" | "metaKey" | "altKey"
>;

// WebKit ends a composition before the Enter that confirmed it arrives, and only this code tells.
const INPUT_METHOD_KEY_CODE = 229;

export function belongsToInputMethod({ keyCode, isComposing }: Keystroke): boolean {
  return isComposing || keyCode === INPUT_METHOD_KEY_CODE;
}

const isEnter = (stroke: Keystroke) => stroke.key === "Enter" && !belongsToInputMethod(stroke);

export const sendsMessage = (stroke: Keystroke) => isEnter(stroke) && !stroke.shiftKey;
export const submitsForm = (stroke: Keystroke) =>
  isEnter(stroke) && (stroke.ctrlKey || stroke.metaKey);
/**
 * The only keys that approve. Prose has letters, Space, Tab and Enter, but never this chord.
 * AltGr counts as Ctrl+Alt on some systems, and a key that is held must not work through a queue.
 */
export const consents = (stroke: Keystroke) =>
  submitsForm(stroke) && !stroke.altKey && !stroke.repeat;

export const goesBack = (stroke: Keystroke) =>
  stroke.key === "Escape" && !belongsToInputMethod(stroke);
