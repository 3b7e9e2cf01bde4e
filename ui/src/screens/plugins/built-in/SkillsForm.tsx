import { Checkbox } from "../../../components/Checkbox";
import { LinesField } from "../../../features/options/ListFields";
import { OptionsForm } from "../../../features/options/OptionsForm";

export function SkillsForm() {
  return (
    <OptionsForm
      section="skills"
      title="Skills"
      lead="Instructions that the agent loads when it needs them. They grant nothing."
      tidy={(skills) => ({ ...skills, folders: skills.folders.map((folder) => folder.trim()) })}
    >
      {(skills, set) => (
        <>
          <LinesField
            label="Skill folders"
            hint="More folders of skills beside Paddock's own, one on each line."
            items={skills.folders}
            onItems={(folders) => set({ ...skills, folders })}
          />
          <Checkbox
            label="Read AGENTS.md"
            hint="Gives the agent the instructions in the run's folder."
            checked={skills.agents_md}
            onChecked={(agents_md) => set({ ...skills, agents_md })}
          />
        </>
      )}
    </OptionsForm>
  );
}
