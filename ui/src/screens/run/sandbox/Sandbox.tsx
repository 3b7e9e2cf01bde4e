import { memo } from "react";
import type { RunSummary, Step } from "../../../api/generated";
import { Section } from "../../../components/Page";
import { ScrollBox } from "../../../components/ScrollBox";
import { isGoing } from "../../../lib/status";
import { Activity, NotRunning } from "./Activity";
import { Guarantees } from "./Guarantees";
import { Hosts } from "./Hosts";
import { ImageForm } from "./ImageForm";
import "./Sandbox.css";

export const Sandbox = memo(function Sandbox({ run, steps }: { run: RunSummary; steps: Step[] }) {
  return (
    <ScrollBox label="Sandbox" className="sandbox stack">
      <Section title="Container">{isGoing(run) ? <Activity run={run} /> : <NotRunning />}</Section>
      <Section title="Hosts contacted">
        <Hosts steps={steps} />
      </Section>
      <Section title="Isolation">
        <Guarantees image={run.setup.image} />
      </Section>
      {!isGoing(run) && <ImageForm run={run} />}
    </ScrollBox>
  );
});
