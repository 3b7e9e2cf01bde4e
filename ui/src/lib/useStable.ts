import { useCallback, useLayoutEffect, useRef } from "react";

/** The latest handler under one identity, so that it does not make a `memo` draw again. */
export function useStable<Params extends unknown[]>(handler: (...params: Params) => void) {
  const latest = useRef(handler);
  useLayoutEffect(() => {
    latest.current = handler;
  });
  return useCallback((...params: Params) => latest.current(...params), []);
}
