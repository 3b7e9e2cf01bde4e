import { CountField } from "@/features/options/CountField";
import { OptionsForm } from "@/features/options/OptionsForm";
import { t } from "@/lib/text";

export function HistoryForm() {
  return (
    <OptionsForm
      section="history"
      title={t("Retention")}
      lead={t("Runs are kept until you delete them, unless you set a limit.")}
    >
      {(history, set) => (
        <CountField
          label={t("Days to keep a run")}
          hint={t(
            "Counted from its end. The run is then deleted for good, with its log and any changes that were not applied.",
          )}
          placeholder={t("No limit")}
          min={1}
          count={history.keep_days}
          onCount={(keep_days) => set({ keep_days })}
        />
      )}
    </OptionsForm>
  );
}
