import { lazy, Suspense } from "react";
import { Button } from "@/components/Button";
import { ProblemNotice } from "@/components/Notice";
import { Section } from "@/components/Page";
import type { TerminalControl } from "./useTerminal";
import "./TerminalSection.css";

const TerminalScreen = lazy(() => import("./TerminalScreen"));

const NOTES = {
  none: "A shell in the run's sandbox. What you change there becomes a step of yours.",
  opening: "Opening the terminal…",
  open: "What you change here becomes a step of yours. Shift+Tab leaves the terminal.",
  ended: "The terminal has ended.",
};

export function TerminalSection({ run, terminal }: { run: string; terminal: TerminalControl }) {
  const { state } = terminal;
  return (
    <Section
      title="Try it"
      action={
        <div className="actions">
          {!terminal.isAlive && <Button onClick={terminal.open}>Open terminal</Button>}
          {state && <Button onClick={terminal.close}>Close terminal</Button>}
        </div>
      }
    >
      <p className="small muted" role="status">
        {NOTES[state?.kind ?? "none"]}
      </p>
      {state?.kind === "ended" && <ProblemNotice problem={state.problem} />}
      {state && (
        <div className="terminal-frame framed">
          <Suspense>
            <TerminalScreen key={terminal.openings} run={run} onState={terminal.setState} />
          </Suspense>
        </div>
      )}
    </Section>
  );
}
