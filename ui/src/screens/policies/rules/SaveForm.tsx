import { useState } from "react";
import { refresh, refreshConfiguration, useCommand } from "../../../api/queries";
import { Button } from "../../../components/Button";
import { Confirm } from "../../../components/Confirm";
import { TextField } from "../../../components/Field";
import { Form } from "../../../components/Form";
import { ProblemNotice } from "../../../components/Notice";
import type { Entry, Work } from "./drafts";

type Props = {
  entry: Entry;
  text: string;
  isRefused: boolean;
  onChange: (changed: Partial<Work>) => void;
  onSaved: (name: string) => void;
};

export function SaveForm({
  entry: { name, file, draft },
  text,
  isRefused,
  onChange,
  onSaved,
}: Props) {
  const [newName, setNewName] = useState(file ? "" : name);
  const isOwnFile = Boolean(file?.path);
  const save = useCommand("save_policy", async (_, saved) => {
    void refreshConfiguration();
    await refresh("policy_files");
    onChange({ draft: undefined });
    onSaved(saved.name);
  });

  function submit() {
    save.mutate(
      isOwnFile
        ? { name, text, based_on: draft?.base ?? text }
        : { name: newName.trim(), text, based_on: null },
    );
  }

  return (
    <Form isBusy={save.isPending} onSubmit={submit}>
      <div className="policy-save">
        {!isOwnFile && (
          <TextField
            label="Name"
            required
            placeholder="my-policy"
            value={newName}
            onValue={setNewName}
          />
        )}
        <Button
          variant="primary"
          type="submit"
          disabled={isRefused || save.isPending || (isOwnFile && !draft)}
        >
          Save policy
        </Button>
        {draft && (
          <Confirm
            title="Discard this draft?"
            consequence="What you have not saved is lost."
            verb="Discard"
            onConfirm={() => onChange({ draft: undefined })}
          >
            <Button>Discard draft</Button>
          </Confirm>
        )}
        <span className="muted" role="status">
          {isRefused ? "Mend the error to save." : save.isSuccess && !draft && "Saved"}
        </span>
      </div>
      {save.variables?.text === text && <ProblemNotice problem={save.error} />}
    </Form>
  );
}
