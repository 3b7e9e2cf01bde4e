import { useEffect, useEffectEvent } from "react";

/** Hears keys wherever the focus is, unless something there has already handled them. */
export function useKeyDown(onKeyDown: (event: KeyboardEvent) => void) {
  const listener = useEffectEvent((event: KeyboardEvent) => {
    if (!event.defaultPrevented) onKeyDown(event);
  });
  useEffect(() => {
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
