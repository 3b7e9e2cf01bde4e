import type { Protection, RunSummary } from "@/api/generated";
import { Notice } from "@/components/Notice";
import { agentLabel } from "@/features/runs/agents";
import "@/features/sandbox/Protections.css";

/** Stands where another run has its message field, on every tab. */
export function ConnectedNotice({
  run,
  protections,
}: {
  run: RunSummary;
  protections: Protection[];
}) {
  const lacking = protections.filter(({ holds }) => !holds);
  return (
    <Notice
      tone="grey"
      title={`${agentLabel(run.setup.agent ?? "")} runs outside Paddock. Write to it there.`}
    >
      <ul className="protections small">
        {lacking.map(({ text }) => (
          <li key={text}>{text}</li>
        ))}
      </ul>
    </Notice>
  );
}
