import { Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { refresh, refreshConfiguration, useCommand } from "@/api/queries";
import { Confirm } from "@/components/Confirm";
import { TextField } from "@/components/Field";
import { FormDialog } from "@/components/FormDialog";
import { IconButton } from "@/components/IconButton";
import { ProblemNotice } from "@/components/Notice";
import { policyNameFault } from "@/lib/faults";
import { t } from "@/lib/text";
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
        <IconButton icon={Pencil} label={t("Rename policy")} onClick={startRenaming} />
        <Confirm
          title={t("Delete {{name}}?", { name: entryTitle(entry) })}
          consequence={
            draft
              ? t(
                  "Its file and your draft are removed for good. Finished runs that used it can no longer be continued.",
                )
              : t(
                  "Its file is removed for good. Finished runs that used it can no longer be continued.",
                )
          }
          verb={t("Delete for good")}
          onConfirm={() => remove.mutate({ name })}
        >
          <IconButton icon={Trash2} label={t("Delete policy")} disabled={remove.isPending} />
        </Confirm>
      </div>
      <ProblemNotice problem={remove.error} />
      {newName !== undefined && (
        <FormDialog
          title={t("Rename this policy")}
          verb={t("Save name")}
          isBusy={rename.isPending}
          onSubmit={() => submit(newName.trim())}
          onClose={() => setNewName(undefined)}
        >
          <TextField
            label={t("New name")}
            required
            hint={t("Finished runs that used the old name can no longer be continued.")}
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
