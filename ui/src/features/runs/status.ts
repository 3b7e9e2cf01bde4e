import type { Activity, Overview, Pause, RunSummary, Step } from "@/api/generated";
import type { Tone } from "@/components/Marks";
import { visible } from "@/lib/hiddenCharacters";
import { plural, t } from "@/lib/text";

const ACTIVITIES: Record<Activity, string> = {
  preparing: t("Preparing"),
  thinking: t("Thinking"),
  working: t("Working"),
};

export const PAUSE_TITLES: Record<Pause["reason"], string> = {
  budget: t("Budget reached"),
  day_budget: t("Paused by day budget"),
  month_budget: t("Paused by month budget"),
  loop: t("Going in circles"),
  steering: t("Guidance not followed"),
  unknown_price: t("Needs a price"),
  step_limit: t("Step limit reached"),
  unknown_outcome: t("Outcome unknown"),
  interrupted: t("Interrupted"),
  answered: t("Ready to resume"),
  timed_out: t("Request timed out"),
  unanswered: t("Needs an answer"),
  cut_off: t("Replies cut off"),
  no_answer: t("No answer"),
  filtered: t("Reply refused"),
  truncated: t("Context too short"),
};

export const isGoing = (run: RunSummary) => run.status === "running" || run.status === "waiting";
/** Ignored paths that were passed over in an Apply or a branch have had their review. */
export const awaitsReview = (run: RunSummary) =>
  run.changes.files > 0 || (run.ignored_paths > 0 && run.applied_files === 0 && !run.branch);
export const isOnBranch = (run: RunSummary) => Boolean(run.branch) && !awaitsReview(run);
export const pausedRuns = (overview: Overview) =>
  overview.active.filter((run) => run.status === "paused");

export function describeStatus(run: RunSummary): { words: string; tone: Tone } {
  if ((run.status === "done" || run.status === "stopped") && isOnBranch(run))
    return { words: t("On a branch"), tone: "green" };
  switch (run.status) {
    case "running":
      return { words: ACTIVITIES[run.activity], tone: "blue" };
    case "waiting":
      return { words: t("Needs you"), tone: "amber" };
    case "paused":
      return {
        words: run.ending?.kind === "paused" ? PAUSE_TITLES[run.ending.pause.reason] : t("Paused"),
        tone: "amber",
      };
    case "failed":
      return { words: t("Failed"), tone: "red" };
    case "stopped":
      return { words: t("Stopped"), tone: "grey" };
    case "done":
      if (run.discarded && run.applied_files === 0) return { words: t("Discarded"), tone: "grey" };
      if (awaitsReview(run)) return { words: t("Ready to review"), tone: "green" };
      return {
        words:
          run.applied_files > 0
            ? plural(run.applied_files, "Applied {{count}} file", "Applied {{count}} files")
            : t("Done"),
        tone: "green",
      };
  }
}

export function stepTone({ state, kind }: Step): Tone {
  if (state === "waiting") return "amber";
  if (state === "denied" || state === "failed") return "red";
  if (state === "halted") return "grey";
  if (state === "running" || kind === "model") return "blue";
  return kind === "tool" ? "green" : "grey";
}

/** A task can be a whole document, and a name is shown on one line. */
const MOST_CHARACTERS = 400;

export const runName = (run: RunSummary) =>
  visible((run.title ?? run.setup.task).slice(0, MOST_CHARACTERS));

/** What would be lost with a working copy, in words. Empty if nothing would. */
export function describeUnapplied(files: number, ignoredPaths: number): string {
  const changed = plural(files, "{{count}} changed file", "{{count}} changed files");
  const ignored = plural(ignoredPaths, "{{count}} new ignored path", "{{count}} new ignored paths");
  if (files > 0 && ignoredPaths > 0) return t("{{changed}} and {{ignored}}", { changed, ignored });
  if (files > 0) return changed;
  return ignoredPaths > 0 ? ignored : "";
}
