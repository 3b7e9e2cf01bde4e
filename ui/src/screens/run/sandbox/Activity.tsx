import type { ContainerUsage, Process, RunSummary } from "@/api/generated";
import { useCommand, useCommandQuery } from "@/api/queries";
import { Button } from "@/components/Button";
import { Meter } from "@/components/Meter";
import { ProblemNotice } from "@/components/Notice";
import { bytes } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";
import { t } from "@/lib/text";
import { processTree } from "./processTree";

const DEEPEST_INDENT = 8;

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
    return <p className="sandbox-empty muted">{t("Looking into the sandbox…")}</p>;
  if (activity === null)
    return run.activity === "preparing" ? (
      <p className="sandbox-empty muted">{t("The sandbox is starting…")}</p>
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
      {t("The sandbox is not in use. It starts again with the next message.")}
    </p>
  );
}

function Gauges({ cpu_percent, memory_bytes, memory_limit_bytes }: ContainerUsage) {
  return (
    <div className="sandbox-gauges">
      <p>
        <span className="muted">CPU</span> <strong>{Math.round(cpu_percent)}%</strong>{" "}
        <span className="muted">{t("of one core")}</span>
      </p>
      <p>
        <span className="muted">{t("Memory")}</span> <strong>{bytes(memory_bytes)}</strong>{" "}
        <span className="muted">{t("of {{limit}}", { limit: bytes(memory_limit_bytes) })}</span>
      </p>
      <Meter
        label={t("Memory")}
        used={memory_bytes}
        limit={memory_limit_bytes}
        text={t("{{used}} of {{limit}}", {
          used: bytes(memory_bytes),
          limit: bytes(memory_limit_bytes),
        })}
      />
    </div>
  );
}

function Processes({ run, processes }: { run: string; processes: Process[] }) {
  const kill = useCommand("kill_process");
  if (processes.length === 0)
    return (
      <p className="sandbox-empty muted">
        {t("No processes. The agent's commands show up here while they run.")}
      </p>
    );
  const stopping = kill.isPending ? kill.variables.pid : undefined;

  return (
    <>
      <ProblemNotice problem={kill.error} />
      <ul className="sandbox-list framed plain-list" aria-label={t("Processes")}>
        {processTree(processes).map(({ pid, command, depth }) => (
          <li key={pid}>
            <code className="sandbox-pid muted">{pid}</code>
            <code
              className="sandbox-subject truncate"
              style={{ paddingLeft: `${2 * Math.min(depth, DEEPEST_INDENT)}ch` }}
              title={visible(command)}
            >
              {visible(command)}
            </code>
            <Button
              variant="quiet"
              title={t("Ends it and the processes under it")}
              disabled={pid === stopping}
              onClick={() => kill.mutate({ run, pid })}
            >
              {t("Stop process")}
            </Button>
          </li>
        ))}
      </ul>
    </>
  );
}
