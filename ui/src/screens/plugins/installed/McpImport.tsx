import { refreshOptions } from "../../../api/options";
import { useCommand } from "../../../api/queries";
import { Button } from "../../../components/Button";
import { CodeField } from "../../../components/CodeField";
import { Form } from "../../../components/Form";
import { ProblemNotice } from "../../../components/Notice";
import { useDraft } from "../../../lib/useDraft";

export function McpImport() {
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
        hint="Paste it from a server's instructions or another app's configuration."
        placeholder={'{"mcpServers": {"name": {"command": "…", "args": []}}}'}
        required
        rows={2}
        value={json}
        onValue={setJson}
      />
      {importing.variables?.json === json && <ProblemNotice problem={importing.error} />}
      <div className="actions">
        <Button type="submit">Import</Button>
        <span className="muted" role="status">
          {importing.data && json === "" && `Imported ${importing.data.join(", ")}`}
        </span>
      </div>
    </Form>
  );
}
