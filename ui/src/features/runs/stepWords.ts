// A step's fields hold the engine's words for some steps, and a user's or an agent's for others.
// Only the engine's are translated.

import type { Step, StepState } from "@/api/generated";
import { engineText } from "@/lib/engineText";
import { t } from "@/lib/text";

export const STATE_WORDS: Record<StepState, string> = {
  running: t("running"),
  waiting: t("waiting"),
  done: t("done"),
  denied: t("denied"),
  failed: t("failed"),
  halted: t("halted"),
};

/** The steps whose subject the engine words. Only their titles tell them from the others. */
const WORDED_BY_THE_ENGINE = new Set([
  "Sandbox",
  "Connected",
  "Forked",
  "You",
  "Budget",
  "Model",
  "Image",
  "Applied",
  "Apply undone",
  "Committed",
  "Discarded",
  "Compacted",
  "Paused",
]);
const WITH_FOREIGN_RESULTS: Step["tool_kind"][] = [
  "mcp",
  "plugin_command",
  "question",
  "internal",
  "other",
];

export const stepTitle = ({ kind, title }: Step) => (kind === "tool" ? title : engineText(title));

export function stepSubject({ kind, state, title, subject }: Step): string {
  if (kind === "tool" || kind === "message" || state === "failed") return subject;
  return kind === "model" || WORDED_BY_THE_ENGINE.has(title) ? engineText(subject) : subject;
}

export const stepResult = ({ tool_kind, result }: Step) =>
  WITH_FOREIGN_RESULTS.includes(tool_kind) ? result : engineText(result);

export function stepVerdict({ gates, verdict }: Step): string {
  // A hook or a plugin gives its own reason.
  if (gates?.hooks === "refused" || gates?.plugins === "refused") return verdict;
  // An answer ends with the user's note: "denied by ann (window): not now".
  const noteAt = verdict.indexOf("): ") + 1;
  return noteAt > 0
    ? engineText(verdict.slice(0, noteAt)) + verdict.slice(noteAt)
    : engineText(verdict);
}
