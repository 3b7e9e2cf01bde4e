import type { Process } from "../../../api/generated";
import { useCommand } from "../../../api/queries";
import { Button } from "../../../components/Button";
import { ProblemNotice } from "../../../components/Notice";
import { visible } from "../../../lib/hiddenCharacters";
import { processTree } from "./processTree";

const DEEPEST_INDENT = 8;

export function Processes({ run, processes }: { run: string; processes: Process[] }) {
  const kill = useCommand("kill_process");
  if (processes.length === 0)
    return (
      <p className="sandbox-empty muted">
        No processes. The agent's commands show up here while they run.
      </p>
    );
  const stopping = kill.isPending ? kill.variables.pid : undefined;

  return (
    <>
      <ProblemNotice problem={kill.error} />
      <ul className="sandbox-list plain-list" aria-label="Processes">
        {processTree(processes).map(({ pid, command, depth }) => (
          <li key={pid} data-pid={pid}>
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
              title="Ends it and the processes under it"
              disabled={pid === stopping}
              onClick={() => kill.mutate({ run, pid })}
            >
              Stop process
            </Button>
          </li>
        ))}
      </ul>
    </>
  );
}
