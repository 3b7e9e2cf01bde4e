import { Settings2 } from "lucide-react";
import type { FolderSettings } from "@/api/generated";
import { Button } from "@/components/Button";
import { VisibleCode } from "@/components/VisibleText";
import { visible } from "@/lib/hiddenCharacters";
import { rich } from "@/lib/richText";
import { t } from "@/lib/text";

type Props = { settings?: FolderSettings; onEdit: () => void };

/** It keeps its place while the folder is unknown, so that the task does not move. */
export function FolderSummary({ settings, onEdit }: Props) {
  const setup = settings?.setup;
  return (
    <div className="spread small">
      <p className="truncate muted" title={setup ? visible(setup) : undefined}>
        {setup &&
          rich("Set-up: {{command}}", {
            command: <VisibleCode text={setup.replaceAll("\n", " ↵ ")} />,
          })}
      </p>
      <Button variant="quiet" disabled={!settings} onClick={onEdit}>
        <Settings2 size={14} />
        {t("Folder settings")}
      </Button>
    </div>
  );
}
