import { Checkbox } from "@/components/Checkbox";
import { FieldRow, TextArea } from "@/components/Field";
import { CountField } from "@/features/options/CountField";
import { OptionsForm } from "@/features/options/OptionsForm";
import { t } from "@/lib/text";
import { ToolsField } from "./ToolsField";

export function SteeringForm() {
  return (
    <OptionsForm
      section="steering"
      title={t("Steering")}
      lead={t(
        "The run's model judges steps against your guidelines, and corrects the agent. Judging costs model calls.",
      )}
      tidy={(steering) => ({ ...steering, guidelines: steering.guidelines?.trim() || null })}
    >
      {(steering, set) => (
        <>
          <TextArea
            label={t("Guidelines")}
            rows={4}
            hint={t("Left empty, nothing is judged.")}
            value={steering.guidelines ?? ""}
            onValue={(guidelines) => set({ ...steering, guidelines })}
          />
          <FieldRow>
            <ToolsField
              label={t("Judged tools")}
              placeholder={t("Every tool")}
              items={steering.tools}
              onItems={(tools) => set({ ...steering, tools })}
            />
            <CountField
              label={t("Corrections in a row")}
              hint={t("After this many, from rules too, the run pauses.")}
              required
              min={0}
              count={steering.max_retries}
              onCount={(count) => set({ ...steering, max_retries: count ?? steering.max_retries })}
            />
          </FieldRow>
          <Checkbox
            label={t("Judge the final answer")}
            hint={t("An answer that falls short is sent back with guidance.")}
            checked={steering.answers}
            onChecked={(answers) => set({ ...steering, answers })}
          />
        </>
      )}
    </OptionsForm>
  );
}

export function LoopGuardForm() {
  return (
    <OptionsForm
      section="loop_guard"
      title={t("Loop guard")}
      lead={t(
        "Pauses a run that repeats a call, or a short cycle of calls, with the same results.",
      )}
    >
      {({ repeats }, set) => (
        <CountField
          label={t("Repeats")}
          hint={t("0 switches the guard off.")}
          required
          min={0}
          count={repeats}
          onCount={(count) => set({ repeats: count ?? repeats })}
        />
      )}
    </OptionsForm>
  );
}
