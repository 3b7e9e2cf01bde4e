import { splitLines } from "./lists";
import type { Parsed } from "./parsed";
import { t } from "./text";

type Pairs = Record<string, string>;

export function formatPairs(pairs: Pairs, separator: string): string {
  return Object.entries(pairs)
    .map((pair) => pair.join(separator))
    .join("\n");
}

/** Text that was not edited gives `saved` back, whose values may hold what a line cannot. */
export function parsePairs(text: string, separator: string, saved: Pairs): Parsed<Pairs> {
  if (text === formatPairs(saved, separator)) return { value: saved };
  const pairs: [string, string][] = [];
  for (const line of splitLines(text)) {
    const [name = "", ...rest] = line.split(separator.trim());
    if (!name.trim() || rest.length === 0)
      return { error: t("Write each line as name{{separator}}value.", { separator }) };
    pairs.push([name.trim(), rest.join(separator.trim()).trim()]);
  }
  return { value: Object.fromEntries(pairs) };
}
