import { Download } from "lucide-react";
import { memo, useState } from "react";
import type { RunSummary, Step } from "@/api/generated";
import { refreshRuns, useCommand, useTildePath } from "@/api/queries";
import { Button } from "@/components/Button";
import { IconButton } from "@/components/IconButton";
import { Badge } from "@/components/Marks";
import { Notice, ProblemNotice } from "@/components/Notice";
import { ExportDialog } from "@/features/export/ExportDialog";
import { agentAndModel } from "@/features/runs/agents";
import { RenameAndDelete } from "@/features/runs/RenameAndDelete";
import { RunCost, RunStatus } from "@/features/runs/RunStatus";
import { SpendingMeter } from "@/features/runs/SpendingMeter";
import { isGoing, runName } from "@/features/runs/status";
import { folderInPlace, isConnected, placeName } from "@/features/sandbox/places";
import { exactMoney, money, policyName, roughDuration, shortPath } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";
import { rich } from "@/lib/richText";
import { navigate, pageHref, runHref } from "@/lib/route";
import { t } from "@/lib/text";
import { useNow } from "@/lib/useNow";
import { costPerMinute } from "./costPerMinute";
import "./RunHeader.css";

export const RunHeader = memo(function RunHeader({
  run,
  steps,
}: {
  run: RunSummary;
  steps: Step[];
}) {
  const withTilde = useTildePath();
  const stop = useCommand("stop_run");
  const remove = useCommand("delete_run", () => {
    navigate(pageHref("history"));
    return refreshRuns();
  });
  const { forked_from, workspace, policies, place, tour } = run.setup;
  const origin = tour
    ? t("Sample project")
    : `${shortPath(withTilde(workspace))} · ${agentAndModel(run.setup)}`;
  const isInPlace = folderInPlace(place) !== null && !isConnected(place);
  const sandbox = isInPlace
    ? t("{{sandbox}}, in place", { sandbox: placeName(place) })
    : placeName(place);
  const meta = visible(
    t("{{origin}} · {{policies}} policy · {{sandbox}}", {
      origin,
      policies: policies.map(policyName).join(" + "),
      sandbox,
    }),
  );

  return (
    <header className="run-header stack">
      <div className="spread">
        <div className="run-heading">
          <h1 className="truncate" title={runName(run)}>
            {runName(run)}
          </h1>
          <p
            className="truncate small muted"
            title={tour ? meta : `${visible(workspace)}\n${meta}`}
          >
            <RunStatus run={run} /> ·{" "}
            {forked_from && (
              <>
                <a href={runHref(forked_from)}>{t("Forked from another run")}</a> ·{" "}
              </>
            )}
            {meta}
          </p>
        </div>
        <RunActions run={run} onDelete={() => remove.mutate({ run: run.id })} />
        {(isGoing(run) || run.status === "paused") && (
          <Button disabled={stop.isPending} onClick={() => stop.mutate({ run: run.id })}>
            {t("Stop")}
          </Button>
        )}
      </div>
      {tour && (
        <p className="row small muted">
          <Badge tone="blue">{t("Tour")}</Badge>{" "}
          {t("A scripted model with pretend costs, through the real gate and sandbox.")}
        </p>
      )}
      <ProblemNotice problem={stop.error ?? remove.error} />
      {isConnected(place) ? <ReportedCost run={run} /> : <Budget run={run} steps={steps} />}
      {run.warnings.length > 0 && (
        <div className="run-warnings small">
          <Notice tone="amber" title={run.warnings.join("\n")} />
        </div>
      )}
    </header>
  );
});

function Budget({ run, steps }: { run: RunSummary; steps: Step[] }) {
  const amounts = {
    spent: (
      <strong className="run-spent">
        <RunCost run={run} />
      </strong>
    ),
    estimated: money(run.estimated_usd),
    reserved: money(run.reserved_usd),
  };
  return (
    <div className="stack-tight">
      <p className="run-money spread small muted">
        <span>
          {run.estimated_usd > 0
            ? rich("{{spent}} spent ({{estimated}} estimated) · {{reserved}} reserved", amounts)
            : rich("{{spent}} spent · {{reserved}} reserved", amounts)}
        </span>
        {run.status === "running" && <BurnRate run={run} steps={steps} />}
        <span>{t("budget {{amount}}", { amount: exactMoney(run.budget_usd) })}</span>
      </p>
      <SpendingMeter
        label={t("Run budget")}
        spent={run.cost_usd}
        reserved={run.reserved_usd}
        limit={run.budget_usd}
      />
    </div>
  );
}

function ReportedCost({ run }: { run: RunSummary }) {
  if (run.steps === 0)
    return <p className="small muted">{t("The agent has reported no usage.")}</p>;
  return (
    <p className="run-money small muted">
      {rich("{{cost}} at API prices, as the agent reports its usage", {
        cost: (
          <strong className="run-spent">
            <RunCost run={run} />
          </strong>
        ),
      })}
    </p>
  );
}

function BurnRate({ run, steps }: { run: RunSummary; steps: Step[] }) {
  const rate = costPerMinute(steps, Math.max(useNow(), Date.parse(run.updated_at)));
  if (rate === null) return null;
  const minutesLeft = (run.budget_usd - run.cost_usd) / rate;
  return (
    <span className="burn-rate" title={t("At the pace of the latest steps")}>
      {minutesLeft > 24 * 60
        ? t("{{rate}} a minute, budget lasts over a day", { rate: money(rate) })
        : t("{{rate}} a minute, budget lasts {{time}}", {
            rate: money(rate),
            time: roughDuration(minutesLeft * 60_000),
          })}
    </span>
  );
}

function RunActions({ run, onDelete }: { run: RunSummary; onDelete: () => void }) {
  const [isExporting, setExporting] = useState(false);
  return (
    <div className="run-actions">
      <IconButton icon={Download} label={t("Export")} onClick={() => setExporting(true)} />
      <RenameAndDelete run={run} onDelete={onDelete} />
      {isExporting && (
        <ExportDialog
          choices={[
            { kind: "log", run: run.id },
            { kind: "report", run: run.id },
          ]}
          onClose={() => setExporting(false)}
        />
      )}
    </div>
  );
}
