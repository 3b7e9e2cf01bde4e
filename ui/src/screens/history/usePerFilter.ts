import { useState } from "react";
import type { Filter } from "../../api/generated";

/** State that starts again when the filter changes. */
export function usePerFilter<Value>(filter: Filter, initial: Value) {
  const key = JSON.stringify(filter);
  const [kept, setKept] = useState({ key, value: initial });
  if (kept.key !== key) setKept({ key, value: initial });
  return [
    kept.key === key ? kept.value : initial,
    (value: Value) => setKept({ key, value }),
  ] as const;
}
