import { Search } from "lucide-react";
import type { Check, Overview, RunSummary } from "@/api/generated";
import { useCheckup } from "@/api/queries";
import { Button } from "@/components/Button";
import { Badge, Dot } from "@/components/Marks";
import { engineText } from "@/lib/engineText";
import { exactMoney, money } from "@/lib/format";
import { navigate, pageHref, type Route, runHref } from "@/lib/route";
import { SCREENS } from "@/lib/screens";
import { ariaShortcut, PALETTE_KEY, shortcutLabel } from "@/lib/shortcuts";
import { t } from "@/lib/text";
import logo from "../../../../icons/icon.svg";
import { HEALTH_TONES } from "../health/HealthChecks";
import { planProgress } from "../runs/plan";
import { RunCost, RunStatus } from "../runs/RunStatus";
import { SpendingMeter } from "../runs/SpendingMeter";
import { isGoing, pausedRuns, runName } from "../runs/status";
import "./Sidebar.css";

const [NEW_RUN, ...LINKS] = SCREENS;

type Props = { route: Route; overview: Overview; onPalette: () => void };

export function Sidebar({ route, overview, onPalette }: Props) {
  const inboxCount = overview.approvals.length + pausedRuns(overview).length;
  const openRun = route.screen === "run" ? route.run : undefined;
  return (
    <nav className="sidebar" aria-label={t("Main")}>
      <div className="sidebar-brand row">
        <img src={logo} width={24} height={24} alt="" />
        Paddock
      </div>
      <Button
        variant="primary"
        title={shortcutLabel(NEW_RUN.key)}
        aria-keyshortcuts={ariaShortcut(NEW_RUN.key)}
        onClick={() => navigate(pageHref(NEW_RUN.page))}
      >
        {NEW_RUN.label}
      </Button>
      <div>
        {LINKS.map(({ page, label, icon: Icon, key }) => (
          <a
            key={page}
            className="sidebar-item sidebar-link row"
            href={pageHref(page)}
            title={shortcutLabel(key)}
            aria-keyshortcuts={ariaShortcut(key)}
            aria-current={route.screen === page ? "page" : undefined}
          >
            <Icon className="muted" size={16} />
            <span className="sidebar-link-label">{label}</span>
            {page === "inbox" && inboxCount > 0 && <Badge tone="amber">{inboxCount}</Badge>}
          </a>
        ))}
        <button
          type="button"
          className="sidebar-item sidebar-link row"
          aria-haspopup="dialog"
          aria-keyshortcuts={ariaShortcut(PALETTE_KEY)}
          onClick={onPalette}
        >
          <Search className="muted" size={16} />
          <span className="sidebar-link-label">{t("Commands")}</span>
          <kbd className="muted" aria-hidden>
            {shortcutLabel(PALETTE_KEY)}
          </kbd>
        </button>
      </div>
      <div className="sidebar-runs">
        <RunGroup
          title={t("Active")}
          runs={overview.active}
          unseen={overview.unseen}
          openRun={openRun}
        />
        <RunGroup
          title={t("Recent")}
          runs={overview.recent}
          unseen={overview.unseen}
          openRun={openRun}
        />
      </div>
      <SidebarFoot overview={overview} />
    </nav>
  );
}

const showsPlan = (run: RunSummary) =>
  run.plan.length > 0 && (isGoing(run) || run.status === "paused");

function RunGroup({
  title,
  runs,
  unseen,
  openRun,
}: {
  title: string;
  runs: RunSummary[];
  unseen: RunSummary[];
  openRun?: string;
}) {
  if (runs.length === 0) return null;
  return (
    <section aria-label={title}>
      <h2 className="sidebar-heading">{title}</h2>
      {runs.map((run) => (
        <a
          key={run.id}
          className="sidebar-item sidebar-run"
          href={runHref(run.id)}
          aria-current={run.id === openRun ? "page" : undefined}
        >
          <span className="sidebar-run-name spread">
            <span className="truncate">{runName(run)}</span>
            {unseen.some(({ id }) => id === run.id) && (
              <span
                className="sidebar-unseen"
                role="img"
                aria-label={t("Unseen")}
                title={t("Unseen")}
              />
            )}
          </span>
          <span className="sidebar-run-status truncate small muted">
            <RunStatus run={run} /> · {showsPlan(run) && `${planProgress(run.plan)} · `}
            <RunCost run={run} />
          </span>
        </a>
      ))}
    </section>
  );
}

function SidebarFoot({ overview }: { overview: Overview }) {
  const checks = useCheckup().data?.filter(
    (check) => check.name === "Docker" || check.health !== "good",
  );
  return (
    <div className="sidebar-foot stack-tight small muted">
      <Spending
        period={t("Today")}
        label={t("Today's spending")}
        spent={overview.spent_today_usd}
        limit={overview.day_budget_usd}
      />
      <Spending
        period={t("Month")}
        label={t("Month's spending")}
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
  label,
  spent,
  limit,
}: {
  period: string;
  label: string;
  spent: number;
  limit: number | null;
}) {
  return (
    <>
      <p className="spread">
        <span>{period}</span>
        <span>
          {limit === null
            ? money(spent)
            : t("{{used}} of {{limit}}", { used: money(spent), limit: exactMoney(limit) })}
        </span>
      </p>
      {limit !== null && <SpendingMeter label={label} spent={spent} limit={limit} />}
    </>
  );
}

function CheckLine({ check: { name, health, detail } }: { check: Check }) {
  return (
    <p>
      <Dot tone={HEALTH_TONES[health]} />
      {health === "good" ? (
        t("{{name}} ready", { name: engineText(name) })
      ) : (
        <a href={pageHref("settings")} title={detail}>
          {health === "limited"
            ? t("{{name}} unavailable", { name: engineText(name) })
            : t("{{name}} not ready", { name: engineText(name) })}
        </a>
      )}
    </p>
  );
}
