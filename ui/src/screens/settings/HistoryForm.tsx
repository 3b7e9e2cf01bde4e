import { CountField } from "@/features/options/CountField";
import { OptionsForm } from "@/features/options/OptionsForm";

export function HistoryForm() {
  return (
    <OptionsForm
      section="history"
      title="Retention"
      lead="Runs are kept until you delete them, unless you set a limit."
    >
      {(history, set) => (
        <CountField
          label="Days to keep a run"
          hint={
            "Counted from its end. The run is then deleted for good, " +
            "with its log and any changes that were not applied."
          }
          placeholder="No limit"
          min={1}
          count={history.keep_days}
          onCount={(keep_days) => set({ keep_days })}
        />
      )}
    </OptionsForm>
  );
}
