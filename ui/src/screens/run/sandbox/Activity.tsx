import type { ContainerUsage, RunSummary } from "../../../api/generated";
import { useCommandQuery } from "../../../api/queries";
import { ProblemNotice } from "../../../components/Notice";
import { bytes } from "../../../lib/format";
import { Processes } from "./Processes";
import "../../../features/runs/SpendingMeter.css";

const POLL_MS = 2000;

export function Activity({ run }: { run: RunSummary }) {
  // The interval rests while the page is hidden, and joins a request that is still on its way.
  const { data: activity, error } = useCommandQuery(
    "sandbox_activity",
    { run: run.id },
    {
      refetchInterval: POLL_MS,
      gcTime: 0,
    },
  );

  if (error) return <ProblemNotice problem={error} />;
  if (activity === undefined)
    return <p className="sandbox-empty muted">Looking into the sandbox…</p>;
  if (activity === null)
    return run.activity === "preparing" ? (
      <p className="sandbox-empty muted">The sandbox is starting…</p>
    ) : (
      <NotRunning />
    );
  return (
    <>
      {activity.usage && <Gauges {...activity.usage} />}
      <Processes run={run.id} processes={activity.processes} />
    </>
  );
}

export function NotRunning() {
  return (
    <p className="sandbox-empty muted">
      The sandbox is not in use. It starts again with the next message.
    </p>
  );
}

function Gauges({ cpu_percent, memory_bytes, memory_limit_bytes }: ContainerUsage) {
  const share = memory_limit_bytes > 0 ? Math.min(1, memory_bytes / memory_limit_bytes) : 0;
  return (
    <div className="sandbox-gauges">
      <p>
        <span className="muted">CPU</span> <strong>{Math.round(cpu_percent)}%</strong>{" "}
        <span className="muted">of one core</span>
      </p>
      <p>
        <span className="muted">Memory</span> <strong>{bytes(memory_bytes)}</strong>{" "}
        <span className="muted">of {bytes(memory_limit_bytes)}</span>
      </p>
      {/* biome-ignore lint/a11y/useSemanticElements: drawn like the spending meter above it */}
      <div
        className="meter"
        role="meter"
        data-tone={share >= 0.8 ? "amber" : "blue"}
        aria-label="Memory"
        aria-valuemin={0}
        aria-valuemax={memory_limit_bytes}
        aria-valuenow={memory_bytes}
        aria-valuetext={`${bytes(memory_bytes)} of ${bytes(memory_limit_bytes)}`}
      >
        <span className="meter-spent" style={{ width: `${share * 100}%` }} />
      </div>
    </div>
  );
}
