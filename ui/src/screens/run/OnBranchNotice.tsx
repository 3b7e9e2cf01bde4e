import type { RunSummary } from "@/api/generated";
import { Button } from "@/components/Button";
import { Notice } from "@/components/Notice";
import { navigate, runHref } from "@/lib/route";
import { t } from "@/lib/text";

export function OnBranchNotice({ run }: { run: RunSummary }) {
  return (
    <Notice
      tone="green"
      title={t("The changes are on the branch {{branch}}", { branch: run.branch ?? "" })}
      action={
        <Button onClick={() => navigate(runHref(run.id, "changes"))}>{t("Show the branch")}</Button>
      }
    />
  );
}
