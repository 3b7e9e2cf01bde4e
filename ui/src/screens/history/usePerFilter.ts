import type { Filter } from "@/api/generated";
import { useDraft } from "@/lib/useDraft";

/** State that outlives the screen, and starts again when the filter changes. */
export function usePerFilter<Value>(name: string, filter: Filter, initial: Value) {
  const key = JSON.stringify(filter);
  const [kept, setKept] = useDraft<{ key: string; value: Value } | null>(name, null, "session");
  return [
    kept?.key === key ? kept.value : initial,
    (value: Value) => setKept({ key, value }),
  ] as const;
}
