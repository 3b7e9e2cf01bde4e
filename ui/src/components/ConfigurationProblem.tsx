import type { Settings } from "../api/generated";
import { refreshConfiguration } from "../api/queries";
import { Button } from "./Button";
import { ProblemNotice } from "./Notice";

export function ConfigurationProblem({ settings }: { settings: Settings }) {
  return (
    <ProblemNotice
      problem={settings.problem}
      action={<Button onClick={refreshConfiguration}>Read it again</Button>}
    />
  );
}
