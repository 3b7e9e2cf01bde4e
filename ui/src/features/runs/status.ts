import type { Activity, Overview, Pause, RunSummary, Step } from "@/api/generated";
import type { Tone } from "@/components/Marks";
import { count } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";

const ACTIVITIES: Record<Activity, string> = {
  preparing: "Preparing",
  thinking: "Thinking",
  working: "Working",
};

export const PAUSE_TITLES: Record<Pause["reason"], string> = {
  budget: "Budget reached",
  day_budget: "Paused by day budget",
  month_budget: "Paused by month budget",
  loop: "Going in circles",
  steering: "Guidance not followed",
  unknown_price: "Needs a price",
  step_limit: "Step limit reached",
  unknown_outcome: "Outcome unknown",
  interrupted: "Interrupted",
  answered: "Ready to resume",
  timed_out: "Request timed out",
  unanswered: "Needs an answer",
  cut_off: "Replies cut off",
  no_answer: "No answer",
  filtered: "Reply refused",
  truncated: "Context too short",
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
    return { words: "On a branch", tone: "green" };
  switch (run.status) {
    case "running":
      return { words: ACTIVITIES[run.activity], tone: "blue" };
    case "waiting":
      return { words: "Needs you", tone: "amber" };
    case "paused":
      return {
        words: run.ending?.kind === "paused" ? PAUSE_TITLES[run.ending.pause.reason] : "Paused",
        tone: "amber",
      };
    case "failed":
      return { words: "Failed", tone: "red" };
    case "stopped":
      return { words: "Stopped", tone: "grey" };
    case "done":
      if (run.discarded && run.applied_files === 0) return { words: "Discarded", tone: "grey" };
      if (awaitsReview(run)) return { words: "Ready to review", tone: "green" };
      return {
        words: run.applied_files > 0 ? `Applied ${count(run.applied_files, "file")}` : "Done",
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
  return [
    files > 0 && count(files, "changed file"),
    ignoredPaths > 0 && count(ignoredPaths, "new ignored path"),
  ]
    .filter(Boolean)
    .join(" and ");
}
