import { memo } from "react";
import type { Protection, RunSummary, Step } from "../../../api/generated";
import { Fact, Facts } from "../../../components/Facts";
import { Section } from "../../../components/Page";
import { ScrollBox } from "../../../components/ScrollBox";
import { isGoing } from "../../../features/runs/status";
import { Protections } from "../../../features/sandbox/Protections";
import { isConnection } from "../../../features/sandbox/tools";
import { PlaceFacts } from "../PlaceFacts";
import { Activity, NotRunning } from "./Activity";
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
