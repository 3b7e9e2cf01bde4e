import { Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { refresh, refreshConfiguration, useCommand } from "@/api/queries";
import { Confirm } from "@/components/Confirm";
import { TextField } from "@/components/Field";
import { FormDialog } from "@/components/FormDialog";
import { IconButton } from "@/components/IconButton";
import { ProblemNotice } from "@/components/Notice";
import { policyNameFault } from "@/lib/faults";
import { type Entry, entryTitle } from "./drafts";

type Props = {
  entry: Entry;
  taken: string[];
  /** `to` is null once the file is deleted. */
  onMoved: (to: string | null) => void;
};

export function FileActions({ entry, taken, onMoved }: Props) {
  const { name, draft } = entry;
  const [newName, setNewName] = useState<string>();
  const rename = useCommand("rename_policy", (_, { to }) => finish(to));
  const remove = useCommand("delete_policy", () => finish(null));
  const others = taken.filter((other) => other !== name);

  async function finish(to: string | null) {
    void refreshConfiguration();
    await refresh("policy_files");
    setNewName(undefined);
    onMoved(to);
  }

  function startRenaming() {
    rename.reset();
    remove.reset();
    setNewName(name);
  }

  function submit(to: string) {
    if (to === name) setNewName(undefined);
    else rename.mutate({ name, to });
  }

  return (
    <>
      <div className="actions">
        <IconButton icon={Pencil} label="Rename policy" onClick={startRenaming} />
        <Confirm
          title={`Delete ${entryTitle(entry)}?`}
          consequence={
            `Its file${draft ? " and your draft are" : " is"} removed for good. ` +
            `Finished runs that used it can no longer be continued.`
          }
          verb="Delete for good"
          onConfirm={() => remove.mutate({ name })}
        >
          <IconButton icon={Trash2} label="Delete policy" disabled={remove.isPending} />
        </Confirm>
      </div>
      <ProblemNotice problem={remove.error} />
      {newName !== undefined && (
        <FormDialog
          title="Rename this policy"
          verb="Save name"
          isBusy={rename.isPending}
          onSubmit={() => submit(newName.trim())}
          onClose={() => setNewName(undefined)}
        >
          <TextField
            label="New name"
            required
            hint="Finished runs that used the old name can no longer be continued."
            fault={rename.isPending ? undefined : policyNameFault(newName, others)}
            value={newName}
            onValue={setNewName}
          />
          <ProblemNotice problem={rename.error} />
        </FormDialog>
      )}
    </>
  );
}
