import { useEffect, useState } from "react";

const ARMING_MS = 400;

/**
 * False for a moment after a card appears or moves to another `position`,
 * so that the second half of a double click cannot answer the request that took the first one's place.
 */
export function useArmed(position: number): boolean {
  const [armedAt, setArmedAt] = useState<number>();
  useEffect(() => {
    const timer = setTimeout(() => setArmedAt(position), ARMING_MS);
    return () => clearTimeout(timer);
  }, [position]);
  return armedAt === position;
}
