import { useState, useSyncExternalStore } from "react";
import { Drafts } from "./drafts";

const STORES = {
  /** Typed work, which outlives quitting. */
  disk: new Drafts(() => localStorage),
  /** Where someone was, which outlives a reload. */
  session: new Drafts(() => sessionStorage),
  /** What may hold a key, and so is written nowhere. */
  memory: new Drafts(),
};

type Lifetime = keyof typeof STORES;

/** Raised when the shape of a draft changes, so that older ones are not read. */
const FORMAT = 1;

export function keepDraftsFor(installation: string) {
  STORES.disk.prefix = `draft ${FORMAT} ${installation} `;
}

export const setDraft = (name: string, value: unknown, lifetime: Lifetime) =>
  STORES[lifetime].set(name, value);

/** State that outlives its screen, and is shared by all who use its name. */
export function useDraft<Value>(name: string, initial: Value, lifetime: Lifetime = "disk") {
  const store = STORES[lifetime];
  const [blank] = useState(initial);
  const read = () => (store.get(name) ?? blank) as Value;
  const value = useSyncExternalStore(store.subscribe, read);

  function update(next: Value | ((current: Value) => Value)) {
    const updated = next instanceof Function ? next(read()) : next;
    store.set(name, JSON.stringify(updated) === JSON.stringify(blank) ? undefined : updated);
  }

  return [value, update] as const;
}
