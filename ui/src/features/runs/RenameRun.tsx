import { Pencil } from "lucide-react";
import { useState } from "react";
import type { RunSummary } from "../../api/generated";
import { refreshRuns, useCommand } from "../../api/queries";
import { TextField } from "../../components/Field";
import { FormDialog } from "../../components/FormDialog";
import { IconButton } from "../../components/IconButton";
import { ProblemNotice } from "../../components/Notice";

export function RenameRun({ run }: { run: RunSummary }) {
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
      <IconButton icon={Pencil} label="Rename" onClick={open} />
      {title !== undefined && (
        <FormDialog
          title="Rename this run"
          verb="Save name"
          isBusy={rename.isPending}
          onSubmit={() => rename.mutate({ run: run.id, title })}
          onClose={close}
        >
          <TextField
            label="Name"
            hint="Left empty, the run goes by its task."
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
