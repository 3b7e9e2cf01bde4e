import { useEffect, useState } from "react";

const loaded = new Map<() => Promise<unknown>, unknown>();

/**
 * A script that the first screen does without, once it is here. Loading begins after `delayMs`.
 * React's `lazy` would hold it back for 300 ms, even if it had been loaded before.
 */
export function useScript<Script>(load: () => Promise<Script>, delayMs = 0): Script | undefined {
  const [outcome, setOutcome] = useState<{ error?: unknown } | null>(loaded.has(load) ? {} : null);
  useEffect(() => {
    if (outcome) return undefined;
    const begin = () =>
      void load().then(
        (script) => {
          loaded.set(load, script);
          setOutcome({});
        },
        (error: unknown) => setOutcome({ error }),
      );
    if (delayMs === 0) return begin();
    const timer = setTimeout(begin, delayMs);
    return () => clearTimeout(timer);
  }, [load, delayMs, outcome]);
  if (outcome?.error) throw outcome.error;
  return loaded.get(load) as Script | undefined;
}
