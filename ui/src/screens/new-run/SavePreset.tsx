import { useState } from "react";
import type { Preset } from "../../api/generated";
import { useOptions, useSaveOptions } from "../../api/options";
import { TextField } from "../../components/Field";
import { FormDialog } from "../../components/FormDialog";
import { ProblemNotice } from "../../components/Notice";

export function SavePreset({ preset, onClose }: { preset: Preset; onClose: () => void }) {
  const [typed, setTyped] = useState("");
  const name = typed.trim();
  const exists = Object.hasOwn(useOptions().data?.presets ?? {}, name);
  const save = useSaveOptions(onClose);
  return (
    <FormDialog
      title="Save as preset"
      verb={exists && save.isIdle ? "Replace preset" : "Save preset"}
      isBusy={save.isPending}
      onSubmit={() => save.mutate(({ presets }) => ({ presets: { ...presets, [name]: preset } }))}
      onClose={onClose}
    >
      <TextField
        label="Preset name"
        required
        pattern=".*\S.*"
        hint="Keeps the folder, task, policy, model, budget, sandbox and context."
        value={typed}
        onValue={setTyped}
      />
      <ProblemNotice problem={save.error} />
    </FormDialog>
  );
}
