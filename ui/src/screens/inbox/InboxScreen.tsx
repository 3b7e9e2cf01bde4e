import { Inbox } from "lucide-react";
import type { Overview, RunSummary } from "../../api/generated";
import { useUserHome } from "../../api/queries";
import { ApprovalCard } from "../../components/approval/ApprovalCard";
import { EmptyState } from "../../components/EmptyState";
import { Page, Section } from "../../components/Page";
import { RestBanner } from "../../components/rest/RestBanner";
import { tildePath } from "../../lib/format";
import { visible } from "../../lib/hiddenCharacters";
import { runHref } from "../../lib/route";
import { pausedRuns } from "../../lib/status";
import "./InboxScreen.css";

export function InboxScreen({ overview }: { overview: Overview }) {
  const { approvals, active } = overview;
  const paused = pausedRuns(overview);
  return (
    <Page title="Inbox" lead="Everything that waits for you, across all runs.">
      {approvals.length + paused.length === 0 && (
        <EmptyState icon={Inbox} title="Nothing needs you">
          When an agent asks for approval or a run pauses, it shows up here. You can turn to something else meanwhile.
        </EmptyState>
      )}
      {approvals.map((approval, index) => (
        <div key={approval.id} className="card stack">
          <RunLink run={active.find(({ id }) => id === approval.run)} />
          <ApprovalCard approval={approval} position={index + 1} total={approvals.length} />
        </div>
      ))}
      {paused.length > 0 && (
        <Section title="Paused runs">
          {paused.map((run) => (
            <div key={run.id} className="card stack">
              <RunLink run={run} />
              <RestBanner run={run} />
            </div>
          ))}
        </Section>
      )}
    </Page>
  );
}

function RunLink({ run }: { run?: RunSummary }) {
  const home = useUserHome();
  if (!run) return null;
  const { task, tour, workspace } = run.setup;
  return (
    <p className="inbox-run spread">
      <a className="inbox-task truncate" href={runHref(run.id)}>
        {visible(task)}
      </a>
      <span className="inbox-folder truncate small muted">{tour ? "Tour" : visible(tildePath(workspace, home))}</span>
    </p>
  );
}
