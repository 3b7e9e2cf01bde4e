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
import { Protections } from "@/features/sandbox/Protections";
import { isConnection } from "@/features/sandbox/tools";
import { PlaceFacts } from "../PlaceFacts";
import { Activity, NotRunning } from "./Activity";
import "./Sandbox.css";

type Props = { run: RunSummary; steps: Step[]; protections: Protection[] };

export const Sandbox = memo(function Sandbox({ run, steps, protections }: Props) {
  const { kind } = run.setup.place;
  return (
    <ScrollBox label="Sandbox" className="sandbox scroll-pane stack">
      {kind !== "virtual" && (
        <Section title="Activity">{isGoing(run) ? <Activity run={run} /> : <NotRunning />}</Section>
      )}
      {(kind === "docker" || steps.some(isConnection)) && (
        <Section title="Hosts contacted">
          <Hosts steps={steps} />
        </Section>
      )}
      <Section title="Isolation">
        <Facts>
          <PlaceFacts setup={run.setup} />
          <Protections protections={protections} />
          {protections.length === 0 && (
            <Fact name="Guaranteed">Stated once the sandbox has started</Fact>
          )}
        </Facts>
      </Section>
      {kind === "docker" && !isGoing(run) && <ImageForm run={run} />}
    </ScrollBox>
  );
});

const OUTCOMES: Record<StepState, string> = {
  running: "Waiting",
  waiting: "Waiting",
  done: "Allowed",
  denied: "Denied",
  failed: "Failed",
  halted: "Not answered",
};

function Hosts({ steps }: { steps: Step[] }) {
  const connections = steps.filter(isConnection);
  if (connections.length === 0)
    return (
      <p className="sandbox-empty muted">
        None. When a command tries to reach a host, it is listed here with the gate's answer.
      </p>
    );
  return (
    <ul className="sandbox-list framed plain-list">
      {connections.map((step) => (
        <li key={step.index}>
          <code className="sandbox-subject">{step.subject}</code>
          <span className="truncate small muted" title={step.verdict}>
            {step.verdict}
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
        label="Another image"
        hint="Used when the run goes on. The working copy is kept."
        required
        placeholder={run.setup.image}
        value={image}
        onValue={setImage}
        beside={<Button type="submit">Change image</Button>}
      />
      <ProblemNotice problem={change.error} />
    </Form>
  );
}
