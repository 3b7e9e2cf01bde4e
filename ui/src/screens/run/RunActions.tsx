import { Download } from "lucide-react";
import { useState } from "react";
import type { RunSummary } from "../../api/generated";
import { IconButton } from "../../components/IconButton";
import { ExportDialog } from "../../features/export/ExportDialog";
import { DeleteRun } from "../../features/runs/DeleteRun";
import { RenameRun } from "../../features/runs/RenameRun";
import { isGoing } from "../../features/runs/status";

export function RunActions({ run, onDelete }: { run: RunSummary; onDelete: () => void }) {
  const [isExporting, setExporting] = useState(false);
  return (
    <div className="run-actions">
      <IconButton icon={Download} label="Export" onClick={() => setExporting(true)} />
      {!isGoing(run) && (
        <>
          <RenameRun run={run} />
          <DeleteRun run={run} onDelete={onDelete} />
        </>
      )}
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
