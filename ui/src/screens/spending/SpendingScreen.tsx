import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { useCallback, useState } from "react";
import { useUserHome } from "../../api/queries";
import { call } from "../../api/transport";
import { Button } from "../../components/Button";
import { EmptyState } from "../../components/EmptyState";
import { ProblemNotice } from "../../components/Notice";
import { Page } from "../../components/Page";
import { Segmented } from "../../components/Segmented";
import { ExportDialog } from "../../features/export/ExportDialog";
import { shortDay, tildePath } from "../../lib/format";
import { pageHref } from "../../lib/route";
import { useDraft } from "../../lib/useDraft";
import { Breakdown } from "./Breakdown";
import { Figures } from "./Figures";
import { Suggestions } from "./Suggestions";
import "./SpendingScreen.css";

const PERIODS = ["7", "30", "90"].map((days) => ({ value: days, label: `${days} days` }));

export function SpendingScreen() {
  const home = useUserHome();
  const folderName = useCallback((path: string) => tildePath(path, home), [home]);
  const [period, setPeriod] = useDraft("spending-days", "30", "session");
  const [isExporting, setExporting] = useState(false);
  const days = Number(period);
  const {
    data: spending,
    error,
    refetch,
  } = useQuery({
    queryKey: ["spending", days],
    queryFn: () => call("spending", { days }),
    placeholderData: keepPreviousData,
  });
  const isEmpty = spending?.runs === 0 && spending.by_model.length === 0;

  return (
    <Page title="Spending" isWide>
      <div className="spread">
        <Segmented label="Period" options={PERIODS} value={period} onValue={setPeriod} />
        <Button disabled={!spending || isEmpty} onClick={() => setExporting(true)}>
          Export
        </Button>
      </div>
      <ProblemNotice
        problem={error}
        action={<Button onClick={() => refetch()}>Try again</Button>}
      />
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
            <Breakdown by="folder" shares={spending.by_folder} nameOf={folderName} />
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
