// The engine writes English. Its set phrases are looked up here by their words.

import { enginePhrases, language, translate } from "./text";

const PLACEHOLDER = /\{\{(\w+)\}\}/g;
/** Placeholders that match only a number, so that "{{count}} files" fits no other phrase. */
const NUMBERS = ["count", "total", "input", "output", "percent", "seconds", "status"];
/** No set phrase is longer, and matching takes more than linear time. */
const MOST_CHARACTERS = 500;

const wordsOf = (phrase: string) => phrase.replace(PLACEHOLDER, "");
const fixed = new Set(enginePhrases.filter((phrase) => wordsOf(phrase) === phrase));
// The wordiest first, since a shorter one may fit the same text.
const patterns = enginePhrases
  .filter((phrase) => !fixed.has(phrase))
  .sort((first, second) => wordsOf(second).length - wordsOf(first).length)
  .map((phrase) => ({ phrase, pattern: patternOf(phrase) }));

function patternOf(phrase: string): RegExp {
  const source = phrase
    .replace(/[.*+?^$()|[\]\\]/g, "\\$&")
    .replace(
      PLACEHOLDER,
      (_, name: string) => `(?<${name}>${NUMBERS.includes(name) ? "[\\d,.]+" : ".+?"})`,
    );
  return new RegExp(`^${source}$`);
}

/**
 * A phrase of the engine's in the user's language, or as it came if the catalogue lacks it.
 * Names and numbers in it are kept as they are. It is not for what a user or an agent wrote.
 */
export function engineText(english: string): string {
  if (language === "en") return english;
  if (fixed.has(english)) return translate(english, { ns: "engine" });
  if (english.length > MOST_CHARACTERS) return english;
  for (const { phrase, pattern } of patterns) {
    const values = pattern.exec(english)?.groups;
    if (values) return translate(phrase, { ns: "engine", replace: { ...values } });
  }
  return english;
}
