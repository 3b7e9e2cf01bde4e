import type { RunSummary } from "../../api/generated";
import { useUserHome } from "../../api/queries";
import { LineCounts, RunStatus } from "../../components/Marks";
import { ago, baseName, dateTime, money, tildePath } from "../../lib/format";
import { visible } from "../../lib/hiddenCharacters";
import { runHref } from "../../lib/route";
import "./RunTable.css";

export function RunTable({ runs }: { runs: RunSummary[] }) {
  return (
    <table className="run-table" aria-label="Runs">
      <thead>
        <tr>
          <th>Task and folder</th>
          <th className="run-table-model">Model</th>
          <th className="run-table-status">Status</th>
          <th className="run-table-figure">Cost</th>
          <th className="run-table-figure">Changes</th>
          <th className="run-table-when">When</th>
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <Row key={run.id} run={run} />
        ))}
      </tbody>
    </table>
  );
}

function Row({ run }: { run: RunSummary }) {
  const home = useUserHome();
  const { task, workspace, model_id, tour } = run.setup;
  return (
    <tr>
      <td>
        <a className="run-table-task truncate" href={runHref(run.id)}>
          {visible(task)}
        </a>
        <p className="truncate small muted">{tour ? "Tour" : visible(tildePath(workspace, home))}</p>
      </td>
      <td className="run-table-model truncate muted" title={model_id}>
        {baseName(model_id)}
      </td>
      <td className="truncate">
        <RunStatus run={run} />
      </td>
      <td className="run-table-figure">{money(run.cost_usd)}</td>
      <td className="run-table-figure muted">{run.changes.files > 0 ? <LineCounts {...run.changes} /> : "–"}</td>
      <td className="run-table-when muted" title={dateTime(run.created_at)}>
        {ago(run.created_at, Date.now())}
      </td>
    </tr>
  );
}
