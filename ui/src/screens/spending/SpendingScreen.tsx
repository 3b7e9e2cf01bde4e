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
import { duration, money, shortDay } from "@/lib/format";
import { rich } from "@/lib/richText";
import { pageHref } from "@/lib/route";
import { plural, t } from "@/lib/text";
import { useDraft } from "@/lib/useDraft";
import { Breakdown } from "./Breakdown";
import { Suggestions } from "./Suggestions";
import "./SpendingScreen.css";

const PERIODS = { "7": t("7 days"), "30": t("30 days"), "90": t("90 days") };

export function SpendingScreen() {
  const withTilde = useTildePath();

  const [period, setPeriod] = useDraft<keyof typeof PERIODS>("spending-days", "30", "session");
  const [isExporting, setExporting] = useState(false);
  const days = Number(period);
  const query = useCommandQuery("spending", { days }, { placeholderData: keepPreviousData });
  const spending = query.data;
  const isEmpty = spending?.runs === 0 && spending.by_model.length === 0;

  return (
    <Page title={t("Spending")} isWide>
      <div className="spread">
        <Segmented label={t("Period")} options={PERIODS} value={period} onValue={setPeriod} />
        <Button disabled={!spending || isEmpty} onClick={() => setExporting(true)}>
          {t("Export")}
        </Button>
      </div>
      <QueryProblem query={query} />
      {isEmpty && (
        <EmptyState
          icon={ChartColumn}
          title={t("Nothing spent in the last {{days}} days", { days })}
        >
          {rich(
            "What your runs cost is shown here by day, model and folder, with the grants that would save you prompts. <link>Start a run</link>.",
            { link: (text) => <a href={pageHref("new")}>{text}</a> },
          )}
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
      t("Spent"),
      money(total_usd),
      runs > 0
        ? plural(runs, "in {{count}} run with a cost", "in {{count}} runs with a cost")
        : t("no run had a cost"),
    ],
    [
      t("Saved by the cache"),
      money(saved_usd),
      saved_usd > 0
        ? t("{{percent}}% off the full price", { percent: savedPercent })
        : t("no savings yet"),
    ],
    [
      t("Prompts per run"),
      started_runs > 0 ? (prompts / started_runs).toFixed(1) : "–",
      plural(prompts, "{{count}} prompt answered", "{{count}} prompts answered"),
    ],
    [
      t("Time to answer"),
      median_answer_ms === null ? "–" : duration(median_answer_ms),
      t("the median"),
    ],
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
