import { belongsToInputMethod, type Keystroke } from "./keys";
import { SCREENS } from "./screens";

type Stroke = Keystroke & Pick<KeyboardEvent, "code">;

export const PALETTE_KEY = "k";
export const HELP_KEY = "/";
export const SHORTCUT_KEYS = [PALETTE_KEY, HELP_KEY, ...SCREENS.map(({ key }) => key)];

const IS_MAC = globalThis.navigator?.userAgent.includes("Mac OS");
const PRINTABLE_ASCII = /^[ -~]$/;
const LETTER = /^[a-z]$/;
const PUNCTUATION_CODES: Record<string, string> = { Comma: ",", Slash: "/" };

export const shortcutLabel = (key: string) =>
  `${IS_MAC ? "⌘" : "Ctrl+"}${key.length > 1 ? key : key.toUpperCase()}`;
export const ariaShortcut = (key: string) => `${IS_MAC ? "Meta" : "Control"}+${key}`;

/** The one of `SHORTCUT_KEYS` that was pressed. On a Mac, Ctrl is left to text editing. */
export function pressedShortcut(stroke: Stroke, isMac = IS_MAC): string | undefined {
  const [modifier, other] = isMac
    ? [stroke.metaKey, stroke.ctrlKey]
    : [stroke.ctrlKey, stroke.metaKey];
  if (!modifier || other || stroke.altKey || stroke.repeat || belongsToInputMethod(stroke))
    return undefined;
  const key = latinKey(stroke);
  // Some layouts need Shift for a digit or a slash.
  if (stroke.shiftKey && LETTER.test(key)) return undefined;
  return SHORTCUT_KEYS.find((known) => known === key);
}

/** Goes by the key's place where the layout has another alphabet, or symbols in place of digits. */
function latinKey({ key, code, shiftKey }: Stroke): string {
  const isDigitRow = code.startsWith("Digit") && !shiftKey;
  if (PRINTABLE_ASCII.test(key) && !isDigitRow) return key.toLowerCase();
  return PUNCTUATION_CODES[code] ?? code.replace(/^(Key|Digit)/, "").toLowerCase();
}
