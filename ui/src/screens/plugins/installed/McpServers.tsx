import { useRef } from "react";
import { flushSync } from "react-dom";
import type { McpSettings, PluginStatus } from "../../../api/generated";
import { useOptions, useSaveOptions } from "../../../api/options";
import { Button } from "../../../components/Button";
import { Confirm } from "../../../components/Confirm";
import { ProblemNotice } from "../../../components/Notice";
import { Section } from "../../../components/Page";
import { useDraft } from "../../../lib/useDraft";
import { McpForm } from "./McpForm";
import { McpImport } from "./McpImport";
import { PluginCard } from "./PluginCard";

export function McpServers({ servers }: { servers: PluginStatus[] }) {
  const saved = useOptions().data?.mcp;
  const [isAdding, setAdding] = useDraft("adding-mcp", false, "memory");
  const addButton = useRef<HTMLButtonElement>(null);
  const focusAdd = () => addButton.current?.focus();

  function stopAdding() {
    setAdding(false);
    focusAdd();
  }

  return (
    <Section
      title="MCP servers"
      action={
        <Button ref={addButton} onClick={() => setAdding(true)}>
          Add server
        </Button>
      }
    >
      {isAdding && <McpForm takenNames={servers.map(({ name }) => name)} onClose={stopAdding} />}
      {servers.map((server) => (
        <Server
          key={server.name}
          server={server}
          settings={saved?.[server.name]}
          onRemoved={focusAdd}
        />
      ))}
      <McpImport />
    </Section>
  );
}

type ServerProps = { server: PluginStatus; settings?: McpSettings; onRemoved: () => void };

function Server({ server, settings, onRemoved }: ServerProps) {
  const { name } = server;
  const [isEditing, setEditing] = useDraft(`editing-mcp:${name}`, false, "memory");
  const editButton = useRef<HTMLButtonElement>(null);
  const remove = useSaveOptions(onRemoved);

  function stopEditing() {
    flushSync(() => setEditing(false));
    editButton.current?.focus();
  }

  if (isEditing && settings) return <McpForm saved={{ name, settings }} onClose={stopEditing} />;
  const actions = (
    <>
      <Button ref={editButton} variant="quiet" onClick={() => setEditing(true)}>
        Edit
      </Button>
      <Confirm
        title={`Remove ${name}?`}
        consequence="Runs no longer get its tools."
        verb="Remove server"
        onConfirm={() => remove.mutate(({ mcp: { [name]: _removed, ...mcp } }) => ({ mcp }))}
      >
        <Button variant="quiet">Remove</Button>
      </Confirm>
    </>
  );
  return (
    <>
      <PluginCard plugin={server} actions={actions} />
      <ProblemNotice problem={remove.error} />
    </>
  );
}
