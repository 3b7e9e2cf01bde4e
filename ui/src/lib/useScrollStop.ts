import { useLayoutEffect, useRef } from "react";

/** Makes an element a tab stop while it overflows, so that the keyboard can scroll it. */
export function useScrollStop<Box extends HTMLElement>() {
  const box = useRef<Box>(null);
  useLayoutEffect(() => {
    const element = box.current;
    if (!element) return undefined;
    const observer = new ResizeObserver(() => {
      if (element.scrollHeight > element.clientHeight) element.tabIndex = 0;
      else element.removeAttribute("tabindex");
    });
    observer.observe(element);
    return () => observer.disconnect();
  });
  return box;
}
