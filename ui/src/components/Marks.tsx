import type { ReactNode } from "react";
import type { RunSummary } from "../api/generated";
import { money, runCost } from "../lib/format";
import { describeStatus, type Tone } from "../lib/status";
import "./Marks.css";

export function Dot({ tone }: { tone: Tone }) {
  return <span className="dot" data-tone={tone} aria-hidden />;
}

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }) {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

export function RunStatus({ run }: { run: RunSummary }) {
  const { words, tone } = describeStatus(run);
  return (
    <span data-status={run.status}>
      <Dot tone={tone} />
      {words}
    </span>
  );
}

export function RunCost({ run }: { run: RunSummary }) {
  const { estimated_usd } = run;
  const explanation = `${money(estimated_usd)} of this is estimated, since no usage was reported`;
  return <span title={estimated_usd > 0 ? explanation : undefined}>{runCost(run)}</span>;
}

export function LineCounts({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="line-counts">
      <span data-tone="green">+{added}</span> <span data-tone="red">−{removed}</span>
    </span>
  );
}
