export type Keystroke = Pick<KeyboardEvent, "key" | "keyCode" | "isComposing" | "shiftKey" | "ctrlKey" | "metaKey">;

// WebKit ends a composition before the Enter that confirmed it arrives, and only this code tells.
const INPUT_METHOD_KEY_CODE = 229;

function isEnter({ key, keyCode, isComposing }: Keystroke): boolean {
  return key === "Enter" && !isComposing && keyCode !== INPUT_METHOD_KEY_CODE;
}

export const sendsMessage = (stroke: Keystroke) => isEnter(stroke) && !stroke.shiftKey;
export const submitsForm = (stroke: Keystroke) => isEnter(stroke) && (stroke.ctrlKey || stroke.metaKey);
