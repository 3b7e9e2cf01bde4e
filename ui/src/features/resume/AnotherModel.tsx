import { useState } from "react";
import type { ModelSettings, RunSummary } from "../../api/generated";
import { Button } from "../../components/Button";
import { SelectField } from "../../components/Field";
import { Form } from "../../components/Form";
import { Notice, ProblemNotice } from "../../components/Notice";
import { visible } from "../../lib/hiddenCharacters";
import { pageHref } from "../../lib/route";
import { useResume } from "./useResume";
import "./ResumeForms.css";

/** The way on for a run whose model is no longer configured. */
export function AnotherModel({ run, models }: { run: RunSummary; models: ModelSettings[] }) {
  const [chosen, setChosen] = useState<string>();
  const model = (models.find(({ name }) => name === chosen) ?? models[0])?.name;
  const resume = useResume(run.id);
  return (
    <Notice tone="amber" title={`The model “${visible(run.setup.model)}” is no longer set up`}>
      {model === undefined ? (
        <p>
          Add a model in <a href={pageHref("settings")}>Settings</a> to go on.
        </p>
      ) : (
        <Form
          className="resume-form"
          isBusy={resume.isPending}
          onSubmit={() => resume.start({ model })}
        >
          <SelectField label="Another model" value={model} onValue={setChosen}>
            {models.map(({ name, model: id }) => (
              <option key={name} value={name}>
                {name} ({id})
              </option>
            ))}
          </SelectField>
          <Button variant="primary" type="submit" disabled={resume.isPending}>
            Resume with this model
          </Button>
          <ProblemNotice problem={resume.error} />
        </Form>
      )}
    </Notice>
  );
}
