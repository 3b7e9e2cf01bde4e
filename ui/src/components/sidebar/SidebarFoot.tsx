import type { Check, Overview } from "../../api/generated";
import { useCheckup } from "../../api/queries";
import { exactMoney, money } from "../../lib/format";
import { pageHref } from "../../lib/route";
import { HEALTH_TONES } from "../../lib/status";
import { Dot } from "../Marks";
import { SpendingMeter } from "../SpendingMeter";

export function SidebarFoot({ overview }: { overview: Overview }) {
  const { spent_today_usd: spent, day_budget_usd: limit } = overview;
  const checks = useCheckup().data?.filter((check) => check.name === "Docker" || check.health !== "good");
  return (
    <div className="sidebar-foot stack-tight small muted">
      <p className="spread">
        <span>Today</span>
        <span>
          {money(spent)}
          {limit !== null && ` of ${exactMoney(limit)}`}
        </span>
      </p>
      {limit !== null && <SpendingMeter label="Today's spending" spent={spent} limit={limit} />}
      {checks?.map((check) => (
        <CheckLine key={check.name} check={check} />
      ))}
    </div>
  );
}

function CheckLine({ check: { name, health, detail } }: { check: Check }) {
  return (
    <p>
      <Dot tone={HEALTH_TONES[health]} />
      {health === "good" ? (
        `${name} ready`
      ) : (
        <a href={pageHref("settings")} title={detail}>
          {name} {health === "limited" ? "unavailable" : "not ready"}
        </a>
      )}
    </p>
  );
}
