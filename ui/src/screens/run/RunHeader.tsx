import { memo } from "react";
import type { RunSummary } from "../../api/generated";
import { useCommand, useUserHome } from "../../api/queries";
import { Button } from "../../components/Button";
import { Badge, RunStatus } from "../../components/Marks";
import { ProblemNotice } from "../../components/Notice";
import { SpendingMeter } from "../../components/SpendingMeter";
import { exactMoney, money, policyName, tildePath } from "../../lib/format";
import { visible } from "../../lib/hiddenCharacters";
import { folderInPlace, placeName } from "../../lib/places";
import { isGoing } from "../../lib/status";
import { RunWarnings } from "./RunWarnings";
import "./RunHeader.css";

export const RunHeader = memo(function RunHeader({ run }: { run: RunSummary }) {
  const home = useUserHome();
  const stop = useCommand("stop_run");
  const { task, workspace, model_id, policies, place, tour } = run.setup;
  const origin = tour ? "Sample project" : `${tildePath(workspace, home)} · ${model_id}`;
  const sandbox = `${placeName(place)}${folderInPlace(place) === null ? "" : ", in place"}`;
  const meta = visible(`${origin} · ${policies.map(policyName).join(" + ")} policy · ${sandbox}`);

  return (
    <header className="run-header">
      <div className="spread">
        <div className="run-heading">
          <h1 className="truncate" title={visible(task)}>
            {visible(task)}
          </h1>
          <p className="truncate small muted" title={meta}>
            <RunStatus run={run} /> · {meta}
          </p>
        </div>
        {(isGoing(run) || run.status === "paused") && (
          <Button disabled={stop.isPending} onClick={() => stop.mutate({ run: run.id })}>
            Stop
          </Button>
        )}
      </div>
      {tour && (
        <p className="run-tour small muted">
          <Badge tone="blue">Tour</Badge> A scripted model with pretend costs, through the real gate and sandbox.
        </p>
      )}
      <ProblemNotice problem={stop.error} />
      <div className="stack-tight">
        <p className="spread small muted">
          <span>
            <strong className="run-spent">{money(run.cost_usd)}</strong> spent · {money(run.reserved_usd)} reserved
          </span>
          <span>budget {exactMoney(run.budget_usd)}</span>
        </p>
        <SpendingMeter label="Run budget" spent={run.cost_usd} reserved={run.reserved_usd} limit={run.budget_usd} />
      </div>
      <RunWarnings warnings={run.warnings} />
    </header>
  );
});
