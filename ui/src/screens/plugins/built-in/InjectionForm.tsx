import type { Injection } from "../../../api/generated";
import { Checkbox } from "../../../components/Checkbox";
import { TextArea, TextField } from "../../../components/Field";
import { Segmented } from "../../../components/Segmented";
import { ItemList } from "../../../features/options/ItemList";
import { OptionsForm } from "../../../features/options/OptionsForm";

const BLANK: Injection = { text: "", file: null, every_step: false };
const SOURCES = [
  { value: "text", label: "Text" },
  { value: "file", label: "A file" },
] as const;

export function InjectionForm() {
  return (
    <OptionsForm
      section="inject"
      title="Context injection"
      lead="Fresh text for the model after each of your messages, such as the time, the budget left or a file's content."
    >
      {(injections, set) => (
        <ItemList noun="injection" items={injections} blank={BLANK} onItems={set}>
          {({ text, file, every_step }, change) => (
            <>
              <div>
                <Segmented
                  label="Source"
                  options={SOURCES}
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
                  label="Text"
                  required
                  rows={2}
                  hint="{time} and {budget_left} are filled in."
                  value={text}
                  onValue={(typed) => change({ text: typed })}
                />
              )}
              {file !== null && (
                <TextField
                  label="File"
                  required
                  hint="A path in the run's folder."
                  value={file}
                  onValue={(typed) => change({ file: typed })}
                />
              )}
              <Checkbox
                label="At every step"
                hint="Also before each model call at which it has changed."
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
