import { Bookmark, X } from "lucide-react";
import { useEffect, useState } from "react";
import type { Preset } from "@/api/generated";
import { useOptions, useSaveOptions } from "@/api/options";
import { Confirm } from "@/components/Confirm";
import { TextField } from "@/components/Field";
import { FormDialog } from "@/components/FormDialog";
import { ProblemNotice } from "@/components/Notice";
import { focusScreen } from "@/lib/focus";
import { visible } from "@/lib/hiddenCharacters";
import { pageHref } from "@/lib/route";
import { t } from "@/lib/text";
import "./Presets.css";

/** `linked` is the name of a preset that the address asks for. */
export function PresetList({
  linked,
  onChoose,
}: {
  linked?: string;
  onChoose: (preset: Preset) => void;
}) {
  const presets = Object.entries(useOptions().data?.presets ?? {});
  const save = useSaveOptions(focusScreen);
  const asked = presets.find(([name]) => name === linked)?.[1];
  // biome-ignore lint/correctness/useExhaustiveDependencies: a link fills the form once
  useEffect(() => {
    if (!asked) return;
    onChoose(asked);
    location.replace(pageHref("new"));
  }, [asked]);

  function remove(removed: string) {
    save.mutate((saved) => ({
      presets: Object.fromEntries(
        Object.entries(saved.presets).filter(([name]) => name !== removed),
      ),
    }));
  }

  if (presets.length === 0) return null;
  return (
    <section className="stack-tight" aria-label={t("Presets")}>
      <div className="actions small muted">
        {t("Presets")}
        {presets.map(([name, preset]) => (
          <span key={name} className="preset">
            <button type="button" title={t("Fill the form")} onClick={() => onChoose(preset)}>
              <Bookmark size={13} />
              <span className="truncate">{visible(name)}</span>
            </button>
            <Confirm
              title={t("Remove “{{name}}”?", { name: visible(name) })}
              consequence={t("Runs that were started from this preset are not affected.")}
              verb={t("Remove")}
              onConfirm={() => remove(name)}
            >
              <button
                type="button"
                aria-label={t("Remove preset {{name}}", { name: visible(name) })}
              >
                <X size={13} />
              </button>
            </Confirm>
          </span>
        ))}
      </div>
      <ProblemNotice problem={save.error} />
    </section>
  );
}

export function SavePreset({ preset, onClose }: { preset: Preset; onClose: () => void }) {
  const [typed, setTyped] = useState("");
  const name = typed.trim();
  const exists = Object.hasOwn(useOptions().data?.presets ?? {}, name);
  const save = useSaveOptions(onClose);
  return (
    <FormDialog
      title={t("Save as preset")}
      verb={exists && save.isIdle ? t("Replace preset") : t("Save preset")}
      isBusy={save.isPending}
      onSubmit={() => save.mutate(({ presets }) => ({ presets: { ...presets, [name]: preset } }))}
      onClose={onClose}
    >
      <TextField
        label={t("Preset name")}
        required
        hint={t("Keeps the folder, task, policy, agent, model, budget, sandbox and context.")}
        value={typed}
        onValue={setTyped}
      />
      <ProblemNotice problem={save.error} />
    </FormDialog>
  );
}
