import { useEffect, useState } from "react";

export type LaterScreens = typeof import("./later");

/** Long enough for the first screen to have settled, and shorter than anyone takes to leave it. */
const DELAY_MS = 250;

/**
 * Everything but the first screen is loaded after that has been drawn, or as soon as it is needed.
 */
export function useLaterScreens(isNeeded: boolean): LaterScreens | undefined {
  const [loaded, setLoaded] = useState<{ screens?: LaterScreens; error?: unknown }>({});
  useEffect(() => {
    if (loaded.screens) return undefined;
    const load = () =>
      import("./later").then(
        (screens) => setLoaded({ screens }),
        (error: unknown) => setLoaded({ error }),
      );
    const timer = setTimeout(load, isNeeded ? 0 : DELAY_MS);
    return () => clearTimeout(timer);
  }, [isNeeded, loaded.screens]);
  if (loaded.error) throw loaded.error;
  return loaded.screens;
}
