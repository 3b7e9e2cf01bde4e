import { useEffect, useState } from "react";

const ARMING_MS = 400;

/**
 * False for a moment after a card appears or its `layout` changes, so that the second half of a
 * double click cannot answer with whatever took the first button's place.
 */
export function useArmed(layout: string): boolean {
  const [armedFor, setArmedFor] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setArmedFor(layout), ARMING_MS);
    return () => {
      clearTimeout(timer);
      setArmedFor(undefined);
    };
  }, [layout]);
  return armedFor === layout;
}
