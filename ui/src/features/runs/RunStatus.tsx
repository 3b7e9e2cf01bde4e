import type { RunSummary } from "@/api/generated";
import { useTildePath } from "@/api/queries";
import { Dot } from "@/components/Marks";
import { money, runCost } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";
import { t } from "@/lib/text";
import { describeStatus } from "./status";

export function RunStatus({ run }: { run: RunSummary }) {
  const { words, tone } = describeStatus(run);
  return (
    <span>
      <Dot tone={tone} />
      {words}
    </span>
  );
}

export function RunCost({ run }: { run: RunSummary }) {
  const { estimated_usd } = run;
  const explanation = t("{{amount}} of this is estimated, since no usage was reported", {
    amount: money(estimated_usd),
  });
  return <span title={estimated_usd > 0 ? explanation : undefined}>{runCost(run)}</span>;
}

/** Goes inside `truncate-start`. */
export function RunFolder({ run }: { run: RunSummary }) {
  const withTilde = useTildePath();
  return <bdi>{run.setup.tour ? t("Tour") : visible(withTilde(run.setup.workspace))}</bdi>;
}
