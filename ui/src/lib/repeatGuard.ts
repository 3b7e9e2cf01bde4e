/** As long as desktops allow between the halves of a double click. */
const DOUBLE_MS = 500;

/**
 * Tells a request from its accidental repeat: the same one,
 * while it is under way or has just succeeded.
 */
export class RepeatGuard {
  readonly #barredUntil = new Map<string, number>();

  /** False for a repeat. */
  begin(request: string, now: number): boolean {
    for (const [other, until] of this.#barredUntil)
      if (until <= now) this.#barredUntil.delete(other);
    if (this.#barredUntil.has(request)) return false;
    this.#barredUntil.set(request, Infinity);
    return true;
  }

  /** What has failed may be tried again at once. */
  end(request: string, hasSucceeded: boolean, now: number) {
    this.#barredUntil.set(request, hasSucceeded ? now + DOUBLE_MS : now);
  }
}
