import { useState } from "react";
import type { Export } from "@/api/generated";
import { useCommand, useCommandQuery } from "@/api/queries";
import { pickSavePath } from "@/api/transport";
import { useAction } from "@/api/useAction";
import { Button } from "@/components/Button";
import { ChoiceCards } from "@/components/ChoiceCards";
import { TextField } from "@/components/Field";
import { FormDialog } from "@/components/FormDialog";
import { Notice, ProblemNotice } from "@/components/Notice";
import { t } from "@/lib/text";

const FORMATS: Record<Export["kind"], { label: string; description: string }> = {
  log: {
    label: t("Log (JSON Lines)"),
    description: t("Every event, which paddock verify can check."),
  },
  report: { label: t("Report (HTML)"), description: t("One page to read or to send to someone.") },
  spending: {
    label: t("Spending (CSV)"),
    description: t("The period that is shown, for a spreadsheet."),
  },
};

export function ExportDialog({
  choices,
  onClose,
}: {
  choices: [Export, ...Export[]];
  onClose: () => void;
}) {
  const [chosen, setChosen] = useState(choices[0]);
  // One for each format, so that a report is not saved under a log's name.
  const [typed, setTyped] = useState<Partial<Record<Export["kind"], string>>>({});
  const suggestion = useCommandQuery("export_path", { export: chosen }, { gcTime: 0 });
  const path = typed[chosen.kind] ?? suggestion.data ?? "";
  const save = useCommand("export");
  const browse = useAction({
    mutationFn: pickSavePath,
    onSuccess: (picked) => picked && changePath(picked),
  });
  const write = (replace: boolean) => save.mutate({ export: chosen, path, replace });

  function changePath(changed: string) {
    setTyped({ ...typed, [chosen.kind]: changed });
    save.reset();
  }

  function changeFormat(kind: string) {
    setChosen(choices.find((choice) => choice.kind === kind) ?? chosen);
    save.reset();
  }

  return (
    <FormDialog
      title={t("Export")}
      verb={save.isSuccess ? undefined : t("Save")}
      isBusy={save.isPending}
      onSubmit={() => !save.isSuccess && write(false)}
      onClose={onClose}
    >
      <ChoiceCards
        legend={t("Format")}
        name="format"
        choices={choices.map(({ kind }) => ({ value: kind, ...FORMATS[kind] }))}
        chosen={chosen.kind}
        onChoose={changeFormat}
      />

      <TextField
        label={t("Save as")}
        required
        value={path}
        onValue={changePath}
        beside={
          <Button
            disabled={browse.isPending}
            onClick={() => browse.mutate(path || (suggestion.data ?? ""))}
          >
            {t("Browse")}
          </Button>
        }
      />
      {save.error?.code === "busy" ? (
        <Notice
          tone="amber"
          title={save.error.message}
          action={
            <Button variant="danger" onClick={() => write(true)}>
              {t("Replace")}
            </Button>
          }
        />
      ) : (
        <ProblemNotice problem={save.error ?? browse.error ?? suggestion.error} />
      )}
      {save.isSuccess && (
        <Notice tone="green" title={t("Saved to {{path}}", { path: save.data })} />
      )}
    </FormDialog>
  );
}
