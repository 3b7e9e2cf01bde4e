import { lazy, Suspense } from "react";
import { Button } from "@/components/Button";
import { ProblemNotice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { t } from "@/lib/text";
import type { TerminalControl } from "./useTerminal";
import "./TerminalSection.css";

const TerminalScreen = lazy(() => import("./TerminalScreen"));

const NOTES = {
  none: t("A shell in the run's sandbox. What you change there becomes a step of yours."),
  opening: t("Opening the terminal…"),
  open: t("What you change here becomes a step of yours. Shift+Tab leaves the terminal."),
  ended: t("The terminal has ended."),
};

export function TerminalSection({ run, terminal }: { run: string; terminal: TerminalControl }) {
  const { state } = terminal;
  return (
    <Section
      title={t("Try it")}
      action={
        <div className="actions">
          {!terminal.isAlive && <Button onClick={terminal.open}>{t("Open terminal")}</Button>}
          {state && <Button onClick={terminal.close}>{t("Close terminal")}</Button>}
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
