import { useEffect, useEffectEvent } from "react";
import { pressedShortcut } from "../../lib/shortcuts";

export function useShortcuts(onShortcut: (key: string) => void) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const key = pressedShortcut(event);
    // The policy editor's own keys come first, and a confirmation wants its answer.
    if (!key || event.defaultPrevented || document.querySelector("[role=alertdialog]")) return;
    event.preventDefault();
    onShortcut(key);
  });
  useEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
}
