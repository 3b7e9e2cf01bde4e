import { Download } from "lucide-react";
import { useState } from "react";
import type { RunSummary } from "../../api/generated";
import { ExportDialog } from "../../components/ExportDialog";
import { IconButton } from "../../components/IconButton";
import { DeleteRun } from "../../components/run-actions/DeleteRun";
import { RenameRun } from "../../components/run-actions/RenameRun";
import { isGoing } from "../../lib/status";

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
