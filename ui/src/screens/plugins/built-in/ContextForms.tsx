import type { Injection } from "@/api/generated";
import { Checkbox } from "@/components/Checkbox";
import { TextArea, TextField } from "@/components/Field";
import { Segmented } from "@/components/Segmented";
import { CountField } from "@/features/options/CountField";
import { ItemList } from "@/features/options/ItemList";
import { LinesField } from "@/features/options/ListFields";
import { OptionsForm } from "@/features/options/OptionsForm";
import { t } from "@/lib/text";

const BLANK: Injection = { text: "", file: null, every_step: false };

export function InjectionForm() {
  return (
    <OptionsForm
      section="inject"
      title={t("Context injection")}
      lead={t(
        "Fresh text for the model after each of your messages, such as the time, the budget left or a file's content.",
      )}
    >
      {(injections, set) => (
        <ItemList noun={t("injection")} items={injections} blank={BLANK} onItems={set}>
          {({ text, file, every_step }, change) => (
            <>
              <div>
                <Segmented
                  label={t("Source")}
                  options={{ text: t("Text"), file: t("A file") }}
                  value={file === null ? "text" : "file"}
                  onValue={(source) =>
                    change(
                      source === "text"
                        ? { text: text ?? "", file: null }
                        : { text: null, file: file ?? "" },
                    )
                  }
                />
              </div>
              {text !== null && (
                <TextArea
                  label={t("Text")}
                  required
                  rows={2}
                  hint={t("{time} and {budget_left} are filled in.")}
                  value={text}
                  onValue={(typed) => change({ text: typed })}
                />
              )}
              {file !== null && (
                <TextField
                  label={t("File")}
                  required
                  hint={t("A path in the run's folder.")}
                  value={file}
                  onValue={(typed) => change({ file: typed })}
                />
              )}
              <Checkbox
                label={t("At every step")}
                hint={t("Also before each model call at which it has changed.")}
                checked={every_step}
                onChecked={(checked) => change({ every_step: checked })}
              />
            </>
          )}
        </ItemList>
      )}
    </OptionsForm>
  );
}

export function OffloadForm() {
  return (
    <OptionsForm
      section="offload"
      title={t("Offloading")}
      lead={t(
        "A large result is stored. The model gets a preview, and a tool to fetch ranges or matches.",
      )}
    >
      {({ above_bytes }, set) => (
        <CountField
          label={t("Offload results above")}
          hint={t("In bytes. Left empty, only results of plugins and MCP servers are long enough.")}
          min={1}
          count={above_bytes}
          onCount={(count) => set({ above_bytes: count })}
        />
      )}
    </OptionsForm>
  );
}

export function SkillsForm() {
  return (
    <OptionsForm
      section="skills"
      title={t("Skills")}
      lead={t("Instructions that the agent loads when it needs them. They grant nothing.")}
      tidy={(skills) => ({ ...skills, folders: skills.folders.map((folder) => folder.trim()) })}
    >
      {(skills, set) => (
        <>
          <LinesField
            label={t("Skill folders")}
            hint={t("More folders of skills beside Paddock's own, one on each line.")}
            items={skills.folders}
            onItems={(folders) => set({ ...skills, folders })}
          />
          <Checkbox
            label={t("Read AGENTS.md")}
            hint={t("Gives the agent the instructions in the run's folder.")}
            checked={skills.agents_md}
            onChecked={(agents_md) => set({ ...skills, agents_md })}
          />
        </>
      )}
    </OptionsForm>
  );
}
