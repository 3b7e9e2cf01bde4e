import type { Step, StepState } from "../../../api/generated";
import { Badge } from "../../../components/Marks";
import { stepTone } from "../../../features/runs/status";
import { isConnection } from "../../../features/sandbox/tools";

const OUTCOMES: Record<StepState, string> = {
  running: "Waiting",
  waiting: "Waiting",
  done: "Allowed",
  denied: "Denied",
  failed: "Failed",
  halted: "Not answered",
};

export function Hosts({ steps }: { steps: Step[] }) {
  const connections = steps.filter(isConnection);
  if (connections.length === 0)
    return (
      <p className="sandbox-empty muted">
        None. When a command tries to reach a host, it is listed here with the gate's answer.
      </p>
    );
  return (
    <ul className="sandbox-list plain-list">
      {connections.map((step) => (
        <li key={step.index} data-host={step.subject}>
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
