import { useRef } from "react";
import { flushSync } from "react-dom";
import type { McpSettings, PluginStatus } from "@/api/generated";
import { refreshOptions, useOptions, useSaveOptions } from "@/api/options";
import { useCommand } from "@/api/queries";
import { Button } from "@/components/Button";
import { CodeField } from "@/components/CodeField";
import { Confirm } from "@/components/Confirm";
import { Form } from "@/components/Form";
import { ProblemNotice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { t } from "@/lib/text";
import { useDraft } from "@/lib/useDraft";
import { McpForm } from "./McpForm";
import { McpSignIn } from "./McpSignIn";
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
      title={t("MCP servers")}
      action={
        <Button ref={addButton} onClick={() => setAdding(true)}>
          {t("Add server")}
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
        {t("Edit")}
      </Button>
      <Confirm
        title={t("Remove {{name}}?", { name })}
        consequence={t("Runs no longer get its tools.")}
        verb={t("Remove server")}
        onConfirm={() => remove.mutate(({ mcp: { [name]: _removed, ...mcp } }) => ({ mcp }))}
      >
        <Button variant="quiet">{t("Remove")}</Button>
      </Confirm>
    </>
  );
  return (
    <>
      <PluginCard plugin={server} actions={actions}>
        {settings?.url && server.problem?.code === "key" && <McpSignIn server={name} />}
      </PluginCard>
      <ProblemNotice problem={remove.error} />
    </>
  );
}

function McpImport() {
  const [json, setJson] = useDraft("mcp-import", "", "memory");
  const importing = useCommand("import_mcp", () => refreshOptions().then(() => setJson("")));
  return (
    <Form
      className="card stack"
      isBusy={importing.isPending}
      onSubmit={() => importing.mutate({ json })}
    >
      <CodeField
        label="mcpServers JSON"
        hint={t("Paste it from a server's instructions or another app's configuration.")}
        placeholder={'{"mcpServers": {"name": {"command": "…", "args": []}}}'}
        required
        rows={2}
        value={json}
        onValue={setJson}
      />
      {importing.variables?.json === json && <ProblemNotice problem={importing.error} />}
      <div className="actions">
        <Button type="submit">{t("Import")}</Button>
        <span className="muted" role="status">
          {importing.data &&
            json === "" &&
            t("Imported {{names}}", { names: importing.data.join(", ") })}
        </span>
      </div>
    </Form>
  );
}
