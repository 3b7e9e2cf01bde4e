import { Download } from "lucide-react";
import { useState } from "react";
import type { RunSummary } from "../../api/generated";
import { IconButton } from "../../components/IconButton";
import { ExportDialog } from "../../features/export/ExportDialog";
import { RenameAndDelete } from "../../features/runs/RenameAndDelete";

export function RunActions({ run, onDelete }: { run: RunSummary; onDelete: () => void }) {
  const [isExporting, setExporting] = useState(false);
  return (
    <div className="run-actions">
      <IconButton icon={Download} label="Export" onClick={() => setExporting(true)} />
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
