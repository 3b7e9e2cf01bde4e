import { CountField } from "../../../features/options/CountField";
import { OptionsForm } from "../../../features/options/OptionsForm";

export function LoopGuardForm() {
  return (
    <OptionsForm
      section="loop_guard"
      title="Loop guard"
      lead="Pauses a run that repeats a call, or a short cycle of calls, with the same results."
    >
      {({ repeats }, set) => (
        <CountField
          label="Repeats"
          hint="0 switches the guard off."
          required
          min={0}
          count={repeats}
          onCount={(count) => set({ repeats: count ?? repeats })}
        />
      )}
    </OptionsForm>
  );
}
