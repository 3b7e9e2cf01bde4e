import { useRef, useState } from "react";
import { focusScreen, returnFocus } from "@/lib/focus";
import { navigate, pageHref } from "@/lib/route";
import { SCREENS } from "@/lib/screens";
import { HELP_KEY, PALETTE_KEY, pressedShortcut } from "@/lib/shortcuts";
import { useKeyDown } from "@/lib/useKeyDown";

type Overlay = "palette" | "help";
export type Launcher = ReturnType<typeof useLauncher>;

/**
 * Hears the global shortcuts, and knows which overlay is open and where the focus goes after it.
 */
export function useLauncher() {
  const [overlay, setOverlay] = useState<Overlay>();
  const opener = useRef<Element>(null);
  const close = () => setOverlay(undefined);

  function open(next: Overlay) {
    if (!overlay) opener.current = document.activeElement;
    setOverlay(next);
  }

  function goTo(href: string) {
    opener.current = null;
    close();
    if (location.hash !== href) navigate(href);
    else if (!overlay) focusScreen();
  }

  function restoreFocus() {
    if (!document.querySelector("[role=dialog]")) returnFocus(opener.current);
  }

  const toggle = (next: Overlay) => (overlay === next ? close() : open(next));

  useKeyDown((event) => {
    const key = pressedShortcut(event);
    // A confirmation wants its answer first.
    if (!key || document.querySelector("[role=alertdialog]")) return;
    event.preventDefault();
    const screen = SCREENS.find((candidate) => candidate.key === key);
    if (screen) goTo(pageHref(screen.page));
    else if (key === PALETTE_KEY) toggle("palette");
    else if (key === HELP_KEY) toggle("help");
  });

  return { overlay, open, close, goTo, restoreFocus };
}
