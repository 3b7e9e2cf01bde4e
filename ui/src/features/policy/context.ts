import type { JsonValue } from "@/api/generated";
import type { Parsed } from "@/lib/parsed";
import { t } from "@/lib/text";

const SEPARATORS = /^[\s,]+/;
const PAIR = /^([^\s,="]+)\s*=(?:\s*"([^"]*)"|\s*([^\s,="][^\s,"]*))(?=[\s,]|$)/;

function typed(word: string): JsonValue {
  if (word === "true" || word === "false") return word === "true";
  // An id such as 007, or one too long for a number, would not survive.
  return Number.isSafeInteger(Number(word)) && String(Number(word)) === word ? Number(word) : word;
}

/** Reads `role=admin, level=3 team="data science"`. A value in quotes is always text. */
export function parseContext(text: string): Parsed<Record<string, JsonValue>> {
  const pairs = new Map<string, JsonValue>();
  let rest = text.replace(SEPARATORS, "");
  while (rest) {
    const [pair, key, quoted, word = ""] = PAIR.exec(rest) ?? [];
    if (!pair || !key)
      return {
        error: t("“{{text}}” is not a key=value pair.", { text: rest.split(/[\s,]/)[0] ?? "" }),
      };
    if (pairs.has(key)) return { error: t("“{{key}}” is given twice.", { key }) };
    pairs.set(key, quoted ?? typed(word));
    rest = rest.slice(pair.length).replace(SEPARATORS, "");
  }
  return { value: Object.fromEntries(pairs) };
}

/**
 * The reverse of `parseContext`.
 * What it cannot read back shows as an error in the field, and is not dropped.
 */
export function formatContext(context: Record<string, JsonValue>): string {
  const spell = (value: JsonValue) =>
    typeof value === "string" ? `"${value}"` : JSON.stringify(value);
  return Object.entries(context)
    .map(([key, value]) => `${key}=${spell(value)}`)
    .join(" ");
}
