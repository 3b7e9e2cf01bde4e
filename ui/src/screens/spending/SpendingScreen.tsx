import { keepPreviousData } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { useState } from "react";
import type { Spending } from "@/api/generated";
import { useCommandQuery, useTildePath } from "@/api/queries";
import { Button } from "@/components/Button";
import { EmptyState } from "@/components/EmptyState";
import { QueryProblem } from "@/components/Notice";
import { Page } from "@/components/Page";
import { Segmented } from "@/components/Segmented";
import { ExportDialog } from "@/features/export/ExportDialog";
import { count, duration, money, shortDay } from "@/lib/format";
import { pageHref } from "@/lib/route";
import { useDraft } from "@/lib/useDraft";
import { Breakdown } from "./Breakdown";
import { Suggestions } from "./Suggestions";
import "./SpendingScreen.css";

const PERIODS = { "7": "7 days", "30": "30 days", "90": "90 days" };

export function SpendingScreen() {
  const withTilde = useTildePath();

  const [period, setPeriod] = useDraft<keyof typeof PERIODS>("spending-days", "30", "session");
  const [isExporting, setExporting] = useState(false);
  const days = Number(period);
  const query = useCommandQuery("spending", { days }, { placeholderData: keepPreviousData });
  const spending = query.data;
  const isEmpty = spending?.runs === 0 && spending.by_model.length === 0;

  return (
    <Page title="Spending" isWide>
      <div className="spread">
        <Segmented label="Period" options={PERIODS} value={period} onValue={setPeriod} />
        <Button disabled={!spending || isEmpty} onClick={() => setExporting(true)}>
          Export
        </Button>
      </div>
      <QueryProblem query={query} />
      {isEmpty && (
        <EmptyState icon={ChartColumn} title={`Nothing spent in the last ${days} days`}>
          What your runs cost is shown here by day, model and folder, with the grants that would
          save you prompts. <a href={pageHref("new")}>Start a run</a>.
        </EmptyState>
      )}
      {spending && !isEmpty && (
        <>
          <Figures spending={spending} />
          <Breakdown by="day" shares={spending.by_day} nameOf={shortDay} />
          <div className="spending-pair">
            <Breakdown by="model" shares={spending.by_model} nameOf={String} />
            <Breakdown by="folder" shares={spending.by_folder} nameOf={withTilde} />
          </div>
          <Suggestions suggestions={spending.suggestions} />
        </>
      )}
      {isExporting && (
        <ExportDialog choices={[{ kind: "spending", days }]} onClose={() => setExporting(false)} />
      )}
    </Page>
  );
}

function Figures({ spending }: { spending: Spending }) {
  const { total_usd, saved_usd, runs, started_runs, prompts, median_answer_ms } = spending;
  const savedPercent = Math.round((saved_usd / (total_usd + saved_usd)) * 100);
  const figures = [
    [
      "Spent",
      money(total_usd),
      runs > 0 ? `in ${count(runs, "run")} with a cost` : "no run had a cost",
    ],
    [
      "Saved by the cache",
      money(saved_usd),
      saved_usd > 0 ? `${savedPercent}% off the full price` : "no savings yet",
    ],
    [
      "Prompts per run",
      started_runs > 0 ? (prompts / started_runs).toFixed(1) : "–",
      `${count(prompts, "prompt")} answered`,
    ],
    ["Time to answer", median_answer_ms === null ? "–" : duration(median_answer_ms), "the median"],
  ];
  return (
    <dl className="spending-figures">
      {figures.map(([name, value, note]) => (
        <div key={name} className="card">
          <dt className="small muted">{name}</dt>
          <dd className="spending-figure">{value}</dd>
          <dd className="small muted">{note}</dd>
        </div>
      ))}
    </dl>
  );
}
