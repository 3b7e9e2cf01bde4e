import type { Check, Overview } from "../../api/generated";
import { useCheckup } from "../../api/queries";
import { Dot } from "../../components/Marks";
import { exactMoney, money } from "../../lib/format";
import { pageHref } from "../../lib/route";
import { HEALTH_TONES } from "../health/healthTones";
import { SpendingMeter } from "../runs/SpendingMeter";

export function SidebarFoot({ overview }: { overview: Overview }) {
  const checks = useCheckup().data?.filter(
    (check) => check.name === "Docker" || check.health !== "good",
  );
  return (
    <div className="sidebar-foot stack-tight small muted">
      <Spending period="Today" spent={overview.spent_today_usd} limit={overview.day_budget_usd} />
      <Spending
        period="Month"
        spent={overview.spent_this_month_usd}
        limit={overview.month_budget_usd}
      />
      {checks?.map((check) => (
        <CheckLine key={check.name} check={check} />
      ))}
    </div>
  );
}

function Spending({
  period,
  spent,
  limit,
}: {
  period: string;
  spent: number;
  limit: number | null;
}) {
  return (
    <>
      <p className="spread">
        <span>{period}</span>
        <span>
          {money(spent)}
          {limit !== null && ` of ${exactMoney(limit)}`}
        </span>
      </p>
      {limit !== null && (
        <SpendingMeter label={`${period}'s spending`} spent={spent} limit={limit} />
      )}
    </>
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
