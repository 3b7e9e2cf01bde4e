import { History, Inbox, type LucideIcon, Settings, ShieldCheck } from "lucide-react";
import type { Overview, RunSummary } from "../../api/generated";
import { money } from "../../lib/format";
import { visible } from "../../lib/hiddenCharacters";
import { navigate, type PageName, pageHref, type Route, runHref } from "../../lib/route";
import { pausedRuns } from "../../lib/status";
import { Button } from "../Button";
import { Logo } from "../Logo";
import { Badge, RunStatus } from "../Marks";
import { SidebarFoot } from "./SidebarFoot";
import "./Sidebar.css";

const LINKS: { page: PageName; label: string; icon: LucideIcon }[] = [
  { page: "inbox", label: "Inbox", icon: Inbox },
  { page: "history", label: "History", icon: History },
  { page: "policies", label: "Policies", icon: ShieldCheck },
  { page: "settings", label: "Settings", icon: Settings },
];

export function Sidebar({ route, overview }: { route: Route; overview: Overview }) {
  const inboxCount = overview.approvals.length + pausedRuns(overview).length;
  const openRun = route.screen === "run" ? route.run : undefined;
  return (
    <nav className="sidebar" aria-label="Main">
      <div className="sidebar-brand">
        <Logo size={24} />
        Paddock
      </div>
      <Button variant="primary" onClick={() => navigate(pageHref("new"))}>
        New run
      </Button>
      <div>
        {LINKS.map(({ page, label, icon: Icon }) => (
          <a
            key={page}
            className="sidebar-item sidebar-link"
            href={pageHref(page)}
            aria-current={route.screen === page ? "page" : undefined}
          >
            <Icon className="muted" size={16} aria-hidden />
            <span className="sidebar-link-label">{label}</span>
            {page === "inbox" && inboxCount > 0 && <Badge tone="amber">{inboxCount}</Badge>}
          </a>
        ))}
      </div>
      <div className="sidebar-runs">
        <RunGroup title="Active" runs={overview.active} openRun={openRun} />
        <RunGroup title="Recent" runs={overview.recent} openRun={openRun} />
      </div>
      <SidebarFoot overview={overview} />
    </nav>
  );
}

function RunGroup({ title, runs, openRun }: { title: string; runs: RunSummary[]; openRun?: string }) {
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
          <span className="truncate">{visible(run.setup.task)}</span>
          <span className="sidebar-run-status truncate small muted">
            <RunStatus run={run} /> · {money(run.cost_usd)}
          </span>
        </a>
      ))}
    </section>
  );
}
