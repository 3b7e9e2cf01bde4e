import { useState } from "react";
import type { McpSettings } from "../../../api/generated";
import { useSaveOptions } from "../../../api/options";
import { Button } from "../../../components/Button";
import { CodeField } from "../../../components/CodeField";
import { FieldRow, TextField } from "../../../components/Field";
import { Form } from "../../../components/Form";
import { ProblemNotice } from "../../../components/Notice";
import { CountField } from "../../../components/options/CountField";
import { LinesField } from "../../../components/options/ListFields";
import { Segmented } from "../../../components/Segmented";
import { formatPairs, parsePairs } from "../../../lib/pairs";

const BLANK: McpSettings = {
  command: null,
  args: [],
  env: {},
  url: null,
  headers: {},
  timeout_seconds: null,
  disabled: false,
};
const TRANSPORTS = [
  { value: "stdio", label: "Local program" },
  { value: "http", label: "Streamable HTTP" },
] as const;
const PAIRS = {
  stdio: { field: "env", label: "Environment", separator: "=" },
  http: { field: "headers", label: "Headers", separator: ": " },
} as const;
const PAIRS_HINT = `One on each line. \${NAME} reads an environment variable. A secret goes to the keyring, and then reads \${keyring}.`;

type Props = {
  saved?: { name: string; settings: McpSettings };
  takenNames?: string[];
  onClose: () => void;
};

export function McpForm({ saved, takenNames = [], onClose }: Props) {
  const [name, setName] = useState(saved?.name ?? "");
  const [server, setServer] = useState(saved?.settings ?? BLANK);
  const [transport, setTransport] = useState<keyof typeof PAIRS>(
    server.url === null ? "stdio" : "http",
  );
  const [typedPairs, setTypedPairs] = useState<{ env?: string; headers?: string }>({});
  const save = useSaveOptions(onClose);
  const change = (changed: Partial<McpSettings>) => setServer({ ...server, ...changed });

  const { field, label, separator } = PAIRS[transport];
  const pairsText = typedPairs[field] ?? formatPairs(server[field], separator);
  const pairs = parsePairs(pairsText, separator, server[field]);
  const nameFault =
    !save.isPending && takenNames.includes(name.trim())
      ? "Another server has this name."
      : undefined;

  function submit() {
    if (!pairs.value) return;
    const { command, args, url, timeout_seconds, disabled } = server;
    const reach =
      transport === "stdio" ? { command: command?.trim() ?? "", args } : { url: url?.trim() ?? "" };
    const settings = { ...BLANK, ...reach, [field]: pairs.value, timeout_seconds, disabled };
    save.mutate(({ mcp }) => ({ mcp: { ...mcp, [name.trim()]: settings } }));
  }

  return (
    <Form className="card stack" aria-label="MCP server" isBusy={save.isPending} onSubmit={submit}>
      <FieldRow>
        <TextField
          label="Server name"
          required
          autoFocus
          readOnly={Boolean(saved)}
          fault={nameFault}
          value={name}
          onValue={setName}
        />
        <CountField
          label="Time limit"
          hint="Optional, in seconds for one call."
          min={1}
          count={server.timeout_seconds}
          onCount={(timeout_seconds) => change({ timeout_seconds })}
        />
      </FieldRow>
      <div>
        <Segmented
          label="Transport"
          options={TRANSPORTS}
          value={transport}
          onValue={setTransport}
        />
      </div>
      {transport === "stdio" ? (
        <>
          <TextField
            label="Command"
            required
            hint="The program alone. It runs on this computer, outside the sandbox."
            value={server.command ?? ""}
            onValue={(command) => change({ command })}
          />
          <LinesField
            label="Arguments"
            hint="One on each line, without quotes."
            items={server.args}
            onItems={(args) => change({ args })}
          />
        </>
      ) : (
        <TextField
          label="Server address"
          required
          placeholder="https://example.com/mcp"
          hint={saved?.settings.url && "If it changes, type its secrets again."}
          value={server.url ?? ""}
          onValue={(url) => change({ url })}
        />
      )}
      <CodeField
        label={label}
        rows={2}
        placeholder={`name${separator}value`}
        hint={PAIRS_HINT}
        fault={pairs.error}
        value={pairsText}
        onValue={(text) => setTypedPairs({ ...typedPairs, [field]: text })}
      />
      <ProblemNotice problem={save.error} />
      <div className="actions">
        <Button variant="primary" type="submit">
          Save server
        </Button>
        <Button onClick={onClose}>Cancel</Button>
      </div>
    </Form>
  );
}
