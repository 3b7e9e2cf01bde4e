import { useState } from "react";
import type { TerminalState } from "./connectTerminal";

export type TerminalControl = ReturnType<typeof useTerminal>;

/** Without a `state` there is no terminal. One that has ended stays, so that it can be read. */
export function useTerminal() {
  const [state, setState] = useState<TerminalState>();
  const [openings, setOpenings] = useState(0);
  return {
    state,
    setState,
    openings,
    isAlive: state !== undefined && state.kind !== "ended",
    open() {
      setOpenings(openings + 1);
      setState({ kind: "opening" });
    },
    close: () => setState(undefined),
  };
}
