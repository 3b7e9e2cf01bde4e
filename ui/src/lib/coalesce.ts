/**
 * Returns a trigger for `task`. One task runs at a time, with `gapMs` of rest after it,
 * and any number of triggers meanwhile lead to exactly one more.
 */
export function coalesce(task: () => Promise<unknown>, gapMs: number): () => void {
  let isBusy = false;
  let isDirty = false;

  function trigger() {
    isDirty = isBusy;
    if (isBusy) return;
    isBusy = true;
    void task().finally(() => setTimeout(release, gapMs));
  }

  function release() {
    isBusy = false;
    if (isDirty) trigger();
  }

  return trigger;
}

export const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
