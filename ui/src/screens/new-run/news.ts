import type { Overview, RunSummary } from "@/api/generated";

/** `questions` is how many of the run's wait. */
export type News = { run: RunSummary; questions: number };

/** Each run once: first those that ask, then those that have come to rest unseen. */
export function newsOf({ active, approvals, unseen }: Overview): News[] {
  const asking = active
    .map((run) => ({ run, questions: approvals.filter((asked) => asked.run === run.id).length }))
    .filter(({ questions }) => questions > 0);
  const rested = unseen.filter(({ id }) => !asking.some(({ run }) => run.id === id));
  return [...asking, ...rested.map((run) => ({ run, questions: 0 }))];
}
