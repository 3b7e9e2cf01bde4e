import { GitFork, ScrollText } from "lucide-react";
import { useState } from "react";
import type { RunSummary, Step } from "../../../api/generated";
import { Button } from "../../../components/Button";
import { folderInPlace } from "../../../features/sandbox/places";
import { ForkDialog } from "./ForkDialog";
import { SentDialog } from "./SentDialog";

export function StepActions({ run, step }: { run: RunSummary; step: Step }) {
  const [open, setOpen] = useState<"sent" | "fork">();
  const close = () => setOpen(undefined);
  const isInPlace = folderInPlace(run.setup.place) !== null;
  return (
    <div className="actions">
      {step.kind === "model" && (
        <Button onClick={() => setOpen("sent")}>
          <ScrollText size={15} aria-hidden />
          What the model was sent
        </Button>
      )}
      <Button disabled={isInPlace} onClick={() => setOpen("fork")}>
        <GitFork size={15} aria-hidden />
        Fork from here
      </Button>
      {isInPlace && <p className="small muted">A run in place has no copy to fork.</p>}
      {open === "sent" && <SentDialog run={run.id} step={step.index} onClose={close} />}
      {open === "fork" && <ForkDialog run={run} step={step.index} onClose={close} />}
    </div>
  );
}
