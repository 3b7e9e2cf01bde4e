import { Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import type { RunSummary } from "@/api/generated";
import { refreshRuns, useCommand } from "@/api/queries";
import { Confirm } from "@/components/Confirm";
import { TextField } from "@/components/Field";
import { FormDialog } from "@/components/FormDialog";
import { IconButton } from "@/components/IconButton";
import { ProblemNotice } from "@/components/Notice";
import { t } from "@/lib/text";
import { describeUnapplied, isGoing } from "./status";

type Props = { run: RunSummary; onDelete: () => void };

export function RenameAndDelete({ run, onDelete }: Props) {
  if (isGoing(run)) return null;
  return (
    <>
      <RenameRun run={run} />
      <DeleteRun run={run} onDelete={onDelete} />
    </>
  );
}

function RenameRun({ run }: { run: RunSummary }) {
  const [title, setTitle] = useState<string>();
  const rename = useCommand("rename_run", () => refreshRuns().then(close));

  function close() {
    setTitle(undefined);
  }

  function open() {
    rename.reset();
    setTitle(run.title ?? "");
  }

  return (
    <>
      <IconButton icon={Pencil} label={t("Rename")} onClick={open} />
      {title !== undefined && (
        <FormDialog
          title={t("Rename this run")}
          verb={t("Save name")}
          isBusy={rename.isPending}
          onSubmit={() => rename.mutate({ run: run.id, title })}
          onClose={close}
        >
          <TextField
            label={t("Name")}
            hint={t("Left empty, the run goes by its task.")}
            placeholder={run.setup.task.slice(0, 200)}
            value={title}
            onValue={setTitle}
          />
          <ProblemNotice problem={rename.error} />
        </FormDialog>
      )}
    </>
  );
}

function DeleteRun({ run, onDelete }: Props) {
  const lost = describeUnapplied(run.changes.files, run.ignored_paths);
  return (
    <Confirm
      title={t("Delete this run?")}
      verb={t("Delete run")}
      onConfirm={onDelete}
      consequence={
        lost
          ? t(
              "Its log and its working copy are removed for good, with {{changes}} that you have not applied. Your folder is not touched, and what it cost still counts towards budgets.",
              { changes: lost },
            )
          : t(
              "Its log and its working copy are removed for good. Your folder is not touched, and what it cost still counts towards budgets.",
            )
      }
    >
      <IconButton icon={Trash2} label={t("Delete")} />
    </Confirm>
  );
}
