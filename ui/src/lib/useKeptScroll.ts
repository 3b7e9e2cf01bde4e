import { useLayoutEffect, useRef } from "react";

const offsets = new Map<string, number>();

/** Opens a scrolling box where the one of that name was left. */
export function useKeptScroll(name: string | undefined) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = box.current;
    if (!name || !element?.firstElementChild) return undefined;
    const wanted = offsets.get(name) ?? 0;
    // WebKit scrolls to a field that takes the focus, even when told not to.
    element.toggleAttribute("data-first-focus", wanted > 0);
    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    // The rows may have yet to arrive, so it tries as they do, until the reader takes over.
    const observer = new ResizeObserver(() => {
      element.scrollTop = wanted;
      if (element.scrollTop >= wanted - 1) observer.disconnect();
    });
    observer.observe(element.firstElementChild);
    for (const type of ["wheel", "pointerdown", "keydown"])
      element.addEventListener(type, () => observer.disconnect(), options);
    return () => {
      offsets.set(name, element.scrollTop);
      observer.disconnect();
      listening.abort();
    };
  }, [name]);
  return box;
}
