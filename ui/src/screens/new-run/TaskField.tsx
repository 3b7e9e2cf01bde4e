import { TextArea } from "@/components/Field";
import { AttachButton } from "@/features/prompt/AttachButton";
import { AttachmentList } from "@/features/prompt/AttachmentList";
import { FileTarget } from "@/features/prompt/FileTarget";
import { PathList } from "@/features/prompt/PathList";
import type { Attachments } from "@/features/prompt/useAttachments";
import { usePathCompletion } from "@/features/prompt/usePathCompletion";
import { t } from "@/lib/text";
import "./TaskField.css";

type Props = {
  folder: string;
  task: string;
  attachments: Attachments;
  onTask: (task: string) => void;
};

export function TaskField({ folder, task, attachments, onTask }: Props) {
  const completion = usePathCompletion(folder, task);
  return (
    <FileTarget attachments={attachments}>
      <div className="task-field">
        <TextArea
          label={t("Task")}
          required
          rows={5}
          placeholder={t("What should the agent do?")}
          fault={/^\s+$/.test(task) ? t("Say what the agent should do.") : undefined}
          value={task}
          onValue={onTask}
          {...completion.field}
        />
        <PathList completion={completion} />
      </div>
      <div className="spread">
        <p className="small muted">
          {t("Type @ for a path. Paste or drop images and text files.")}
        </p>
        <AttachButton onFiles={attachments.add} />
      </div>
      <AttachmentList attachments={attachments} />
    </FileTarget>
  );
}
