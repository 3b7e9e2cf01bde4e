import type { RunSummary } from "@/api/generated";
import { LineCounts } from "@/components/Marks";
import { agentAndModel, agentLabel } from "@/features/runs/agents";
import { RenameAndDelete } from "@/features/runs/RenameAndDelete";
import { RunCost, RunFolder, RunStatus } from "@/features/runs/RunStatus";
import { runName } from "@/features/runs/status";
import { ago, baseName, dateTime } from "@/lib/format";
import { runHref } from "@/lib/route";
import { t } from "@/lib/text";
import { Hit } from "./Hit";
import "./RunTable.css";

type RowProps = { text?: string; onDelete: (run: string) => void };

export function RunTable({ runs, ...props }: RowProps & { runs: RunSummary[] }) {
  return (
    <table className="run-table" aria-label={t("Runs")}>
      <thead>
        <tr>
          <th>{t("Task and folder")}</th>
          <th className="run-table-model">{t("Model")}</th>
          <th className="run-table-status">{t("Status")}</th>
          <th className="run-table-figure">{t("Cost")}</th>
          <th className="run-table-figure">{t("Changes")}</th>
          <th className="run-table-when">{t("When")}</th>
          <th className="run-table-actions">
            <span className="visually-hidden">{t("Actions")}</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <Row key={run.id} run={run} {...props} />
        ))}
      </tbody>
    </table>
  );
}

function Row({ run, text, onDelete }: RowProps & { run: RunSummary }) {
  const { agent, model_id } = run.setup;
  return (
    <>
      <tr>
        <td>
          <a className="run-table-task truncate" href={runHref(run.id)}>
            {runName(run)}
          </a>
          <p className="truncate truncate-start small muted">
            <RunFolder run={run} />
          </p>
        </td>
        <td className="run-table-model truncate muted" title={agentAndModel(run.setup)}>
          {agent ? agentLabel(agent) : baseName(model_id)}
        </td>
        <td className="truncate">
          <RunStatus run={run} />
        </td>
        <td className="run-table-figure">
          <RunCost run={run} />
        </td>
        <td className="run-table-figure muted">
          <ChangeSummary run={run} />
        </td>
        <td className="run-table-when muted" title={dateTime(run.created_at)}>
          {ago(run.created_at, Date.now())}
        </td>
        <td className="run-table-actions">
          <RenameAndDelete run={run} onDelete={() => onDelete(run.id)} />
        </td>
      </tr>
      {text && (
        <tr className="run-table-hit">
          <td colSpan={5}>
            <Hit run={run.id} text={text} />
          </td>
        </tr>
      )}
    </>
  );
}

function ChangeSummary({ run }: { run: RunSummary }) {
  if (run.changes.files > 0) return <LineCounts {...run.changes} />;
  return run.ignored_paths > 0 ? t("{{number}} ignored", { number: run.ignored_paths }) : "–";
}
