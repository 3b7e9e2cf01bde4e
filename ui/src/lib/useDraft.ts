import { useState } from "react";

function read<Value>(key: string, initial: Value): Value {
  const stored = sessionStorage.getItem(key);
  return stored === null ? initial : (JSON.parse(stored) as Value);
}

/** State that outlives navigation and a reload. `key` must not change while mounted. Not for secrets. */
export function useDraft<Value>(key: string, initial: Value) {
  const [value, setValue] = useState(() => read(key, initial));

  function update(next: Value | ((current: Value) => Value)) {
    const updated = next instanceof Function ? next(read(key, initial)) : next;
    setValue(updated);
    sessionStorage.setItem(key, JSON.stringify(updated));
  }

  return [value, update] as const;
}
