import type { Settings } from "@/api/generated";
import { refreshConfiguration } from "@/api/queries";
import { Button } from "@/components/Button";
import { ProblemNotice } from "@/components/Notice";

export function ConfigurationProblem({ settings }: { settings: Settings }) {
  return (
    <ProblemNotice
      problem={settings.problem}
      action={<Button onClick={refreshConfiguration}>Read it again</Button>}
    />
  );
}
