import type { CallRecord, JsonValue } from "@/api/generated";
import type { Tone } from "@/components/Marks";
import { isSame } from "@/lib/isSame";
import { t } from "@/lib/text";
import { isObject } from "@/lib/toolArguments";

const LONGEST_WORD = 20;

/** A model can send something other than an object. */
export const argumentsOf = (input: JsonValue) =>
  new Map(isObject(input) ? Object.entries(input) : [["input", input]]);

/**
 * What is left of `text` between the start and the end that it shares with `other`,
 * widened to whole words.
 */
export function differingSpan(text: string, other: string): { from: number; to: number } {
  const shortest = Math.min(text.length, other.length);
  let from = 0;
  let shared = 0;
  while (from < shortest && text[from] === other[from]) from++;
  while (shared < shortest - from && text.at(-1 - shared) === other.at(-1 - shared)) shared++;
  let to = text.length - shared;
  const isInWord = (place: number) =>
    /^[\w\ud800-\udfff]{2}$/.test(text.slice(Math.max(0, place - 1), place + 1));
  const least = from - LONGEST_WORD;
  const most = to + LONGEST_WORD;
  while (from > least && isInWord(from)) from--;
  while (to < most && isInWord(to)) to++;
  return { from, to };
}

export function describeExecution({ verdict, asked, edited, executed, outcome }: CallRecord): {
  words: string;
  tone: Tone;
} {
  if (executed === null)
    return {
      words: verdict === "undecided" && !outcome ? t("Has not run") : t("Did not run"),
      tone: "grey",
    };
  if (verdict === "allowed" || verdict === "granted")
    return { words: t("Ran with nobody looking"), tone: "blue" };
  const isApproved = verdict === "approved" || verdict === "edited";
  return isApproved && isSame(edited ?? asked, executed)
    ? { words: t("Ran as approved"), tone: "green" }
    : { words: t("What ran is not what was approved"), tone: "red" };
}
