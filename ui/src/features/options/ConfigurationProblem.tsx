import type { Settings } from "@/api/generated";
import { refreshConfiguration } from "@/api/queries";
import { Button } from "@/components/Button";
import { ProblemNotice } from "@/components/Notice";
import { t } from "@/lib/text";

export function ConfigurationProblem({ settings }: { settings: Settings }) {
  return (
    <ProblemNotice
      problem={settings.problem}
      action={<Button onClick={refreshConfiguration}>{t("Read it again")}</Button>}
    />
  );
}
