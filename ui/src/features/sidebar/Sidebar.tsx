import { Search } from "lucide-react";
import logo from "../../../../icons/icon.svg";
import type { Overview, RunSummary } from "../../api/generated";
import { Button } from "../../components/Button";
import { Badge } from "../../components/Marks";
import { navigate, pageHref, type Route, runHref } from "../../lib/route";
import { SCREENS } from "../../lib/screens";
import { ariaShortcut, PALETTE_KEY, shortcutLabel } from "../../lib/shortcuts";
import { RunCost, RunStatus } from "../runs/RunStatus";
import { pausedRuns, runName } from "../runs/status";
import { SidebarFoot } from "./SidebarFoot";
import "./Sidebar.css";

const [NEW_RUN, ...LINKS] = SCREENS;

type Props = { route: Route; overview: Overview; onPalette: () => void };

export function Sidebar({ route, overview, onPalette }: Props) {
  const inboxCount = overview.approvals.length + pausedRuns(overview).length;
  const openRun = route.screen === "run" ? route.run : undefined;
  return (
    <nav className="sidebar" aria-label="Main">
      <div className="sidebar-brand">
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
            className="sidebar-item sidebar-link"
            href={pageHref(page)}
            title={shortcutLabel(key)}
            aria-keyshortcuts={ariaShortcut(key)}
            aria-current={route.screen === page ? "page" : undefined}
          >
            <Icon className="muted" size={16} aria-hidden />
            <span className="sidebar-link-label">{label}</span>
            {page === "inbox" && inboxCount > 0 && <Badge tone="amber">{inboxCount}</Badge>}
          </a>
        ))}
        <button
          type="button"
          className="sidebar-item sidebar-link"
          aria-haspopup="dialog"
          aria-keyshortcuts={ariaShortcut(PALETTE_KEY)}
          onClick={onPalette}
        >
          <Search className="muted" size={16} aria-hidden />
          <span className="sidebar-link-label">Commands</span>
          <kbd className="muted" aria-hidden>
            {shortcutLabel(PALETTE_KEY)}
          </kbd>
        </button>
      </div>
      <div className="sidebar-runs">
        <RunGroup title="Active" runs={overview.active} openRun={openRun} />
        <RunGroup title="Recent" runs={overview.recent} openRun={openRun} />
      </div>
      <SidebarFoot overview={overview} />
    </nav>
  );
}

function RunGroup({
  title,
  runs,
  openRun,
}: {
  title: string;
  runs: RunSummary[];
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
          <span className="truncate">{runName(run)}</span>
          <span className="sidebar-run-status truncate small muted">
            <RunStatus run={run} /> · <RunCost run={run} />
          </span>
        </a>
      ))}
    </section>
  );
}
