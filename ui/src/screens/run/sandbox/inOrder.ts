/**
 * Sends one value at a time, since calls to the engine may overtake each other.
 * Values that arrive meanwhile are merged into the next. `send` must not reject.
 */
export function inOrder<Value>(
  send: (value: Value) => Promise<unknown>,
  merge: (earlier: Value, later: Value) => Value,
) {
  let waiting: { value: Value } | undefined;
  let isSending = false;

  async function drain() {
    isSending = true;
    while (waiting) {
      const { value } = waiting;
      waiting = undefined;
      await send(value);
    }
    isSending = false;
  }

  return (value: Value) => {
    waiting = { value: waiting ? merge(waiting.value, value) : value };
    if (!isSending) void drain();
  };
}
