import { memo } from "react";
import type { Protection, RunSummary, Step } from "../../../api/generated";
import { Section } from "../../../components/Page";
import { ScrollBox } from "../../../components/ScrollBox";
import { isGoing } from "../../../features/runs/status";
import { isConnection } from "../../../features/sandbox/tools";
import { Activity, NotRunning } from "./Activity";
import { Guarantees } from "./Guarantees";
import { Hosts } from "./Hosts";
import { ImageForm } from "./ImageForm";
import "./Sandbox.css";

type Props = { run: RunSummary; steps: Step[]; protections: Protection[] };

export const Sandbox = memo(function Sandbox({ run, steps, protections }: Props) {
  const { kind } = run.setup.place;
  return (
    <ScrollBox label="Sandbox" className="sandbox stack">
      {kind !== "virtual" && (
        <Section title="Activity">{isGoing(run) ? <Activity run={run} /> : <NotRunning />}</Section>
      )}
      {(kind === "docker" || steps.some(isConnection)) && (
        <Section title="Hosts contacted">
          <Hosts steps={steps} />
        </Section>
      )}
      <Section title="Isolation">
        <Guarantees setup={run.setup} protections={protections} />
      </Section>
      {kind === "docker" && !isGoing(run) && <ImageForm run={run} />}
    </ScrollBox>
  );
});
