import type { RunSummary } from "@/api/generated";
import { Button } from "@/components/Button";
import { Notice } from "@/components/Notice";
import { navigate, runHref } from "@/lib/route";

export function OnBranchNotice({ run }: { run: RunSummary }) {
  return (
    <Notice
      tone="green"
      title={`The changes are on the branch ${run.branch}`}
      action={<Button onClick={() => navigate(runHref(run.id, "changes"))}>Show the branch</Button>}
    />
  );
}
