import type { RunSummary } from "../../../api/generated";
import { useTildePath } from "../../../api/queries";
import { Fact, Facts } from "../../../components/Facts";
import { VisibleText } from "../../../components/VisibleText";
import { dateTime, grouped, policyName } from "../../../lib/format";
import { PlaceFacts } from "../PlaceFacts";

export function RunFacts({ run }: { run: RunSummary }) {
  const withTilde = useTildePath();
  const { workspace, model_id, policies } = run.setup;
  return (
    <div className="side-panel-details stack">
      <h2>About this run</h2>
      <Facts>
        <Fact name="Folder">
          <VisibleText text={withTilde(workspace)} />
        </Fact>
        <Fact name="Model">{model_id}</Fact>
        <Fact name="Policy">{policies.map(policyName).join(", ")}</Fact>
        <PlaceFacts setup={run.setup} />
        <Fact name="Started">{dateTime(run.created_at)}</Fact>
        <Fact name="Replies">{grouped(run.steps)}</Fact>
        <Fact name="Id">
          <code>{run.id}</code>
        </Fact>
      </Facts>
      <p className="small muted">
        Select a step to see its details. Requests for approval appear here too.
      </p>
    </div>
  );
}
