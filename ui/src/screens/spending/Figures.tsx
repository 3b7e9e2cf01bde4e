import type { Spending } from "../../api/generated";
import { count, duration, money } from "../../lib/format";

export function Figures({ spending }: { spending: Spending }) {
  const { total_usd, saved_usd, runs, started_runs, prompts, median_answer_ms } = spending;
  const savedPercent = Math.round((saved_usd / (total_usd + saved_usd)) * 100);
  const figures = [
    [
      "Spent",
      money(total_usd),
      runs > 0 ? `in ${count(runs, "run")} with a cost` : "no run had a cost",
    ],
    [
      "Saved by the cache",
      money(saved_usd),
      saved_usd > 0 ? `${savedPercent}% off the full price` : "no savings yet",
    ],
    [
      "Prompts per run",
      started_runs > 0 ? (prompts / started_runs).toFixed(1) : "–",
      `${count(prompts, "prompt")} answered`,
    ],
    ["Time to answer", median_answer_ms === null ? "–" : duration(median_answer_ms), "the median"],
  ];
  return (
    <dl className="spending-figures">
      {figures.map(([name, value, note]) => (
        <div key={name} className="card">
          <dt className="small muted">{name}</dt>
          <dd className="spending-figure">{value}</dd>
          <dd className="small muted">{note}</dd>
        </div>
      ))}
    </dl>
  );
}
