import { useState } from "react";
import type { AgentConnection, ConnectionChange } from "@/api/generated";
import { refresh, useCommand, useCommandQuery, useTildePath } from "@/api/queries";
import { Button } from "@/components/Button";
import { DiffView } from "@/components/DiffView";
import { FormDialog } from "@/components/FormDialog";
import { Badge } from "@/components/Marks";
import { ProblemNotice, QueryProblem } from "@/components/Notice";
import { Section } from "@/components/Page";
import { VisibleCode } from "@/components/VisibleText";
import { agentLabel } from "@/features/runs/agents";
import { dateTime } from "@/lib/format";
import { rich } from "@/lib/richText";
import { t } from "@/lib/text";

/** An agent's first event comes from another process, and may start no run. */
const LOOK_MS = 2000;

export function Agents() {
  const connections = useCommandQuery("connections", {}, { refetchInterval: LOOK_MS });
  const [change, setChange] = useState<ConnectionChange>();
  return (
    <Section title={t("Connected agents")}>
      <div className="card stack">
        <p className="muted">
          {t(
            "A connected agent runs where it always did, with no sandbox. Its calls pass your policy, its questions come here, and its conversations are kept as runs.",
          )}
        </p>
        {connections.data?.map((connection) => (
          <Connection key={connection.agent} connection={connection} onChange={setChange} />
        ))}
        <QueryProblem query={connections} />
      </div>
      {change && <ChangeDialog change={change} onClose={() => setChange(undefined)} />}
    </Section>
  );
}

type Props = { connection: AgentConnection; onChange: (change: ConnectionChange) => void };

function Connection({ connection, onChange }: Props) {
  const { agent, has_hooks, heard_at } = connection;
  const label = agentLabel(agent);
  const verb = has_hooks ? t("Disconnect") : t("Connect");
  return (
    <div className="spread" data-agent={agent}>
      <div>
        <h3 className="actions">
          {label}
          {heard_at && <Badge tone="green">{t("Connected")}</Badge>}
          {!heard_at && has_hooks && <Badge tone="amber">{t("Waiting for its first event")}</Badge>}
        </h3>
        <p className="small muted">{describe(connection)}</p>
      </div>
      {agent !== "strands" && (
        <Button
          aria-label={changeTitle({ agent, connect: !has_hooks })}
          onClick={() => onChange({ agent, connect: !has_hooks })}
        >
          {verb}
        </Button>
      )}
    </div>
  );
}

function changeTitle({ agent, connect }: ConnectionChange): string {
  const name = agentLabel(agent);
  return connect ? t("Connect {{name}}", { name }) : t("Disconnect {{name}}", { name });
}

function describe({ agent, has_hooks, heard_at }: AgentConnection): string {
  if (heard_at) return t("Last heard from on {{time}}.", { time: dateTime(heard_at) });
  if (agent === "strands")
    return t("Install paddock-strands, and give your Agent interventions=[Paddock()].");
  if (!has_hooks) return t("Not connected.");
  return agent === "codex"
    ? t("Start Codex, trust Paddock's hooks with /hooks, and send a prompt.")
    : t("Start Claude Code again, and send a prompt.");
}

function ChangeDialog({ change, onClose }: { change: ConnectionChange; onClose: () => void }) {
  const withTilde = useTildePath();
  const preview = useCommandQuery(
    "preview_connection",
    { change },
    { gcTime: 0, refetchOnWindowFocus: false },
  );
  const make = useCommand("change_connection", async () => {
    await refresh("connections");
    onClose();
  });
  const { data } = preview;
  const file = data && <VisibleCode text={withTilde(data.path)} />;
  const verb = change.connect ? t("Add the hooks") : t("Take the hooks out");
  return (
    <FormDialog
      title={changeTitle(change)}
      verb={data?.diff ? verb : undefined}
      isBusy={make.isPending}
      onSubmit={() => data && make.mutate({ change, based_on: data.based_on })}
      onClose={onClose}
    >
      {data && (
        <p>
          {data.diff
            ? rich("This change is made to {{file}}.", { file })
            : rich("Nothing is to be changed in {{file}}.", { file })}
        </p>
      )}
      {data?.diff && <DiffView path={data.path} diff={data.diff} />}
      <QueryProblem query={preview} />
      <ProblemNotice
        problem={make.error}
        action={
          <Button onClick={() => preview.refetch().then(make.reset)}>{t("Look again")}</Button>
        }
      />
    </FormDialog>
  );
}
