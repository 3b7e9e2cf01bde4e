import type { Terminal } from "@xterm/xterm";
import type { Problem } from "@/api/generated";
import { call, toProblem } from "@/api/transport";
import { inOrder } from "./inOrder";

export type TerminalState =
  { kind: "opening" | "open" } | { kind: "ended"; problem: Problem | null };

/** Joins the screen to a shell in the run's sandbox. Returns a function that ends the shell. */
export function connectTerminal(
  run: string,
  screen: Terminal,
  onState: (state: TerminalState) => void,
) {
  let id: string | undefined;
  let isOver = false;
  const size = () => ({ rows: screen.rows, columns: screen.cols });

  function close() {
    isOver = true;
    // The engine may have closed it first.
    if (id !== undefined) call("close_terminal", { id }).catch(() => {});
    id = undefined;
  }

  function end(problem: Problem | null) {
    if (!isOver) onState({ kind: "ended", problem });
    close();
  }

  const opening = call("open_terminal", { run, size: size() });

  /** Keys that are typed early wait for the shell. If it is gone, its output says so. */
  const whileOpen = (send: (id: string) => Promise<unknown>) =>
    opening.then((id) => (isOver ? undefined : send(id))).catch(() => {});
  screen.onData(
    inOrder<string>(
      (text) => whileOpen((id) => call("terminal_input", { id, text })),
      (earlier, later) => earlier + later,
    ),
  );
  screen.onResize(
    inOrder<unknown>(
      () => whileOpen((id) => call("resize_terminal", { id, size: size() })),
      (_, later) => later,
    ),
  );

  async function follow(opened: string) {
    id = opened;
    if (!isOver) onState({ kind: "open" });
    while (!isOver) {
      const output = await call("terminal_output", { id: opened });
      if (output === null || isOver) return;
      const bytes = Uint8Array.from(atob(output), (byte) => byte.charCodeAt(0));
      // Waiting for the screen holds back a program that prints faster than it can be drawn.
      if (bytes.length > 0) await new Promise<void>((drawn) => screen.write(bytes, drawn));
    }
  }

  opening.then(follow).then(
    () => end(null),
    (error: unknown) => end(toProblem(error)),
  );
  return close;
}
