import { memo, useState } from "react";
import type { Protection, RunSummary, Step, StepState } from "@/api/generated";
import { useCommand } from "@/api/queries";
import { Button } from "@/components/Button";
import { Fact, Facts } from "@/components/Facts";
import { TextField } from "@/components/Field";
import { Form } from "@/components/Form";
import { Badge } from "@/components/Marks";
import { ProblemNotice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { ScrollBox } from "@/components/ScrollBox";
import { isGoing, stepTone } from "@/features/runs/status";
import { stepVerdict } from "@/features/runs/stepWords";
import { Protections } from "@/features/sandbox/Protections";
import { folderInPlace, hasImage } from "@/features/sandbox/places";
import { isConnection } from "@/features/sandbox/tools";
import { t } from "@/lib/text";
import { PlaceFacts } from "../PlaceFacts";
import { Activity, NotRunning } from "./Activity";
import { IncludeIgnored } from "./IncludeIgnored";
import { PortPreview } from "./PortPreview";
import { TerminalSection } from "./TerminalSection";
import { usePreview } from "./usePreview";
import { useTerminal } from "./useTerminal";
import "./Sandbox.css";

type Props = { run: RunSummary; steps: Step[]; protections: Protection[] };

/** While it is not shown, it holds only the terminal and the preview, and asks for nothing. */
export const Sandbox = memo(function Sandbox({ isShown, ...props }: Props & { isShown: boolean }) {
  const { run } = props;
  const terminal = useTerminal();
  const preview = usePreview(isGoing(run) || terminal.isAlive);
  if (!isShown && !terminal.state) return null;
  return (
    <ScrollBox label={t("Sandbox")} className="sandbox scroll-pane stack">
      {run.setup.place.kind === "docker" && (
        <>
          <TerminalSection run={run.id} terminal={terminal} />
          <PortPreview run={run.id} preview={preview} />
        </>
      )}
      {isShown && <Details {...props} hasTerminal={terminal.isAlive} />}
    </ScrollBox>
  );
});

function Details({ run, steps, protections, hasTerminal }: Props & { hasTerminal: boolean }) {
  const { kind } = run.setup.place;
  const hasCopy = folderInPlace(run.setup.place) === null && !run.discarded;
  return (
    <>
      {hasCopy && !isGoing(run) && <IncludeIgnored run={run.id} />}
      {/* At rest it would say that the sandbox is not in use, which a terminal makes untrue. */}
      {kind !== "virtual" && kind !== "connected" && (isGoing(run) || !hasTerminal) && (
        <Section title={t("Activity")}>
          {isGoing(run) ? <Activity run={run} /> : <NotRunning />}
        </Section>
      )}
      {(hasImage(run.setup.place) || steps.some(isConnection)) && (
        <Section title={t("Hosts contacted")}>
          <Hosts steps={steps} />
        </Section>
      )}
      <Section title={t("Isolation")}>
        <Facts>
          <PlaceFacts setup={run.setup} />
          <Protections protections={protections} />
          {protections.length === 0 && (
            <Fact name={t("Guaranteed")}>{t("Stated once the sandbox has started")}</Fact>
          )}
        </Facts>
      </Section>
      {hasImage(run.setup.place) && !isGoing(run) && <ImageForm run={run} />}
    </>
  );
}

const OUTCOMES: Record<StepState, string> = {
  running: t("Waiting"),
  waiting: t("Waiting"),
  done: t("Allowed"),
  denied: t("Denied"),
  failed: t("Failed"),
  halted: t("Not answered"),
};

function Hosts({ steps }: { steps: Step[] }) {
  const connections = steps.filter(isConnection);
  if (connections.length === 0)
    return (
      <p className="sandbox-empty muted">
        {t("None. When a command tries to reach a host, it is listed here with the gate's answer.")}
      </p>
    );
  return (
    <ul className="sandbox-list framed plain-list">
      {connections.map((step) => (
        <li key={step.index}>
          <code className="sandbox-subject">{step.subject}</code>
          <span className="truncate small muted" title={stepVerdict(step)}>
            {stepVerdict(step)}
          </span>
          <Badge tone={stepTone(step)}>{OUTCOMES[step.state]}</Badge>
        </li>
      ))}
    </ul>
  );
}

function ImageForm({ run }: { run: RunSummary }) {
  const [image, setImage] = useState("");
  const change = useCommand("change_image", () => setImage(""));
  return (
    <Form isBusy={change.isPending} onSubmit={() => change.mutate({ run: run.id, image })}>
      <TextField
        label={t("Another image")}
        hint={t("Used when the run goes on. The working copy is kept.")}
        required
        placeholder={run.setup.image}
        value={image}
        onValue={setImage}
        beside={<Button type="submit">{t("Change image")}</Button>}
      />
      <ProblemNotice problem={change.error} />
    </Form>
  );
}
