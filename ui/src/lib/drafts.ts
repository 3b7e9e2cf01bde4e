import { seemsSecret } from "./secrets";

/**
 * Values by name that outlive the components which show them. A storage lets them outlive the page.
 */
export class Drafts {
  readonly #storage?: () => Storage;
  readonly #values = new Map<string, unknown>();
  readonly #listeners = new Set<() => void>();
  /** Installations share the web view's storage, so each has a prefix. */
  prefix = "";

  constructor(storage?: () => Storage) {
    this.#storage = storage;
  }

  get(name: string): unknown {
    if (!this.#values.has(name)) this.#values.set(name, this.#load(name));
    return this.#values.get(name);
  }

  /** Undefined gives the draft up. */
  set(name: string, value: unknown) {
    this.#values.set(name, value);
    this.#store(name, value);
    for (const listener of this.#listeners) listener();
  }

  readonly subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  #load(name: string): unknown {
    try {
      return JSON.parse(this.#storage?.().getItem(this.prefix + name) ?? "");
    } catch {
      return undefined;
    }
  }

  #store(name: string, value: unknown) {
    if (!this.#storage) return;
    try {
      // First, so that an older text does not come back in place of one that was not stored.
      this.#storage().removeItem(this.prefix + name);
      const text = JSON.stringify(value);
      // An escaped line break would join the word after it.
      if (text !== undefined && !seemsSecret(text.replace(/\\[nrt]/g, " ")))
        this.#storage().setItem(this.prefix + name, text);
    } catch {
      // A full or missing storage must not stop the typing. The draft lasts while the window does.
    }
  }
}
