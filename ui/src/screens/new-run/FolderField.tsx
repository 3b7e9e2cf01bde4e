import { Folder } from "lucide-react";
import { pickFolder } from "@/api/transport";
import { useAction } from "@/api/useAction";
import { Button } from "@/components/Button";
import { TextField } from "@/components/Field";
import { ProblemNotice } from "@/components/Notice";
import { baseName } from "@/lib/format";
import { t } from "@/lib/text";
import "./FolderField.css";

type Props = { folder: string; recent: string[]; onFolder: (folder: string) => void };

export function FolderField({ folder, recent, onFolder }: Props) {
  const browse = useAction({
    mutationFn: pickFolder,
    onSuccess: (picked) => picked && onFolder(picked),
  });
  return (
    <div className="stack-tight">
      <TextField
        label={t("Folder")}
        required
        placeholder="~/code/project"
        value={folder}
        onValue={onFolder}
        beside={
          <Button disabled={browse.isPending} onClick={() => browse.mutate()}>
            {t("Browse")}
          </Button>
        }
      />
      {recent.length > 0 && (
        <div className="actions small muted">
          {t("Recent")}
          {recent.map((path) => (
            <button
              key={path}
              className="recent-folder row"
              type="button"
              title={path}
              onClick={() => onFolder(path)}
            >
              <Folder size={13} />
              <span className="truncate">{baseName(path)}</span>
            </button>
          ))}
        </div>
      )}
      <ProblemNotice problem={browse.error} />
    </div>
  );
}
