import type { RunSummary, Step } from "../../api/generated";
import { money, roughDuration } from "../../lib/format";
import { useNow } from "../../lib/useNow";
import { costPerMinute } from "./costPerMinute";

export function BurnRate({ run, steps }: { run: RunSummary; steps: Step[] }) {
  const rate = costPerMinute(steps, Math.max(useNow(), Date.parse(run.updated_at)));
  if (rate === null) return null;
  const minutesLeft = (run.budget_usd - run.cost_usd) / rate;
  return (
    <span className="burn-rate" title="At the pace of the latest steps">
      {money(rate)} a minute, budget lasts{" "}
      {minutesLeft > 24 * 60 ? "over a day" : roughDuration(minutesLeft * 60_000)}
    </span>
  );
}
