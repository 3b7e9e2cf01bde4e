import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import { useEffect, useEffectEvent, useRef } from "react";
import { t } from "@/lib/text";
import { usePaintedTheme } from "@/lib/theme";
import { connectTerminal, type TerminalState } from "./connectTerminal";
import "@xterm/xterm/css/xterm.css";

Terminal.strings.promptLabel = t("Terminal");

type Props = { run: string; onState: (state: TerminalState) => void };

/** A shell that lasts as long as this is mounted. */
export default function TerminalScreen({ run, onState }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const shown = useRef<Terminal>(null);
  const report = useEffectEvent(onState);

  useEffect(() => {
    const element = host.current;
    if (!element) return;
    const screen = new Terminal({
      fontFamily: token("--mono"),
      fontSize: 12.5,
      scrollback: 5000,
      minimumContrastRatio: 4.5,
      theme: colours(),
      // Output is data. By default, a link that a program prints would offer to open.
      linkHandler: { activate() {} },
    });
    const fit = new FitAddon();
    screen.loadAddon(fit);
    screen.attachCustomKeyEventHandler(isForShell);
    screen.open(element);
    // Behind another tab it has no size, and keeps the one it had.
    const refit = () => element.clientWidth > 0 && fit.fit();
    refit();
    const resizes = new ResizeObserver(refit);
    resizes.observe(element);
    screen.focus();
    shown.current = screen;

    const disconnect = connectTerminal(run, screen, (state) => {
      screen.options.disableStdin = state.kind === "ended";
      report(state);
    });
    return () => {
      disconnect();
      resizes.disconnect();
      screen.dispose();
    };
  }, [run]);

  const theme = usePaintedTheme();
  useEffect(() => {
    if (theme && shown.current) shown.current.options.theme = colours();
  }, [theme]);

  return <div ref={host} className="terminal-screen" />;
}

/** Also keeps keys from the window's shortcuts, except with Command, which no shell uses. */
function isForShell(event: KeyboardEvent): boolean {
  const { type, code, ctrlKey, shiftKey, metaKey } = event;
  if (!metaKey) event.stopPropagation();
  if (ctrlKey && shiftKey && code === "KeyC") {
    event.preventDefault();
    if (type === "keydown") document.execCommand("copy");
    return false;
  }
  // The keyboard needs one way out.
  return !(shiftKey && code === "Tab");
}

const token = (name: string) =>
  getComputedStyle(document.documentElement).getPropertyValue(name).trim();

const colours = () => ({
  background: token("--sunken"),
  foreground: token("--text"),
  cursor: token("--text"),
  cursorAccent: token("--sunken"),
  selectionBackground: token("--line-strong"),
});
