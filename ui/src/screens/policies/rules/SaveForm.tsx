import { refresh, refreshConfiguration, useCommand } from "@/api/queries";
import { Button, SubmitButton } from "@/components/Button";
import { Confirm } from "@/components/Confirm";
import { TextField } from "@/components/Field";
import { Form } from "@/components/Form";
import { ProblemNotice } from "@/components/Notice";
import { policyNameFault } from "@/lib/faults";
import { t } from "@/lib/text";
import { useDraft } from "@/lib/useDraft";
import type { Entry, Work } from "./drafts";

export type SaveProps = {
  entry: Entry;
  /** The names of all policies. */
  taken: string[];
  onChange: (changed: Partial<Work>) => void;
  onSaved: (name: string, text: string) => void;
};
type Props = SaveProps & { text: string; isRefused: boolean };

export function SaveForm({
  entry: { name, file, draft },
  text,
  taken,
  isRefused,
  onChange,
  onSaved,
}: Props) {
  // Null until a name is typed, or a copy is asked for.
  const [typedName, setTypedName] = useDraft<string | null>(`policy-name:${name}`, null);
  const newName = typedName ?? (file ? "" : name);
  const isOwnFile = Boolean(file?.path);
  const needsName = !isOwnFile || typedName !== null;
  const save = useCommand("save_policy", async (_, saved) => {
    void refreshConfiguration();
    await refresh("policy_files");
    setTypedName(null);
    onSaved(saved.name, saved.text);
  });

  function submit() {
    if (needsName) save.mutate({ name: newName.trim(), text, based_on: null });
    else save.mutate({ name, text, based_on: draft?.base ?? text });
  }

  return (
    <Form isBusy={save.isPending} onSubmit={submit}>
      <div className="policy-save actions">
        {needsName && (
          <TextField
            label={t("Name")}
            required
            placeholder="my-policy"
            autoFocus={isOwnFile && newName === ""}
            fault={save.isPending ? undefined : policyNameFault(newName, taken)}
            value={newName}
            onValue={setTypedName}
          />
        )}
        <SubmitButton disabled={isRefused || save.isPending || (!needsName && !draft)}>
          {t("Save policy")}
        </SubmitButton>
        {isOwnFile && (
          <Button onClick={() => setTypedName(needsName ? null : "")}>
            {needsName ? t("Cancel the copy") : t("Save as a copy")}
          </Button>
        )}
        {draft && (
          <Confirm
            title={t("Discard this draft?")}
            consequence={t("What you have not saved is lost.")}
            verb={t("Discard")}
            onConfirm={() => onChange({ draft: undefined })}
          >
            <Button>{t("Discard draft")}</Button>
          </Confirm>
        )}
        <span className="muted" role="status">
          {isRefused ? t("Mend the error to save.") : save.isSuccess && !draft && t("Saved")}
        </span>
      </div>
      {save.variables?.text === text && <ProblemNotice problem={save.error} />}
    </Form>
  );
}
