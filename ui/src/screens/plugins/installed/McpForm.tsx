import type { McpSettings } from "@/api/generated";
import { useSaveOptions } from "@/api/options";
import { Button, SubmitButton } from "@/components/Button";
import { CodeField } from "@/components/CodeField";
import { FieldRow, TextField } from "@/components/Field";
import { Form } from "@/components/Form";
import { ProblemNotice } from "@/components/Notice";
import { Segmented } from "@/components/Segmented";
import { CountField } from "@/features/options/CountField";
import { LinesField } from "@/features/options/ListFields";
import { addressFault } from "@/lib/faults";
import { formatPairs, parsePairs } from "@/lib/pairs";
import { t } from "@/lib/text";
import { useDraft } from "@/lib/useDraft";

const BLANK: McpSettings = {
  command: null,
  args: [],
  env: {},
  url: null,
  headers: {},
  timeout_seconds: null,
  disabled: false,
};

const PAIRS = {
  stdio: { field: "env", label: t("Environment"), separator: "=" },
  http: { field: "headers", label: t("Headers"), separator: ": " },
} as const;
const PAIRS_HINT = t(
  `One on each line. \${NAME} reads an environment variable. A secret goes to the keyring, and then reads \${keyring}.`,
);

type Typed = {
  name: string;
  server: McpSettings;
  transport: keyof typeof PAIRS;
  pairs: { env?: string; headers?: string };
};

type Props = {
  saved?: { name: string; settings: McpSettings };
  takenNames?: string[];
  onClose: () => void;
};

export function McpForm({ saved, takenNames = [], onClose }: Props) {
  const settings = saved?.settings ?? BLANK;
  const start: Typed = {
    name: saved?.name ?? "",
    server: settings,
    transport: settings.url === null ? "stdio" : "http",
    pairs: {},
  };
  // An argument, an address or a header may hold a key.
  const [draft, setDraft] = useDraft<Typed | null>(`mcp:${start.name}`, null, "memory");
  const { name, server, transport, pairs: typedPairs } = draft ?? start;
  const save = useSaveOptions(close);
  const change = (changed: Partial<McpSettings>) => edit({ server: { ...server, ...changed } });

  const { field, label, separator } = PAIRS[transport];
  const pairsText = typedPairs[field] ?? formatPairs(server[field], separator);
  const pairs = parsePairs(pairsText, separator, server[field]);
  const nameFault =
    !save.isPending && takenNames.includes(name.trim())
      ? t("Another server has this name.")
      : undefined;

  function edit(changed: Partial<Typed>) {
    setDraft({ ...(draft ?? start), ...changed });
    if (save.isError) save.reset();
  }

  function close() {
    setDraft(null);
    onClose();
  }

  function submit() {
    if (!pairs.value) return;
    const { command, args, cwd, url, timeout_seconds, disabled } = server;
    const reach =
      transport === "stdio"
        ? { command: command?.trim() ?? "", args, cwd }
        : { url: url?.trim() ?? "" };
    const entered = { ...BLANK, ...reach, [field]: pairs.value, timeout_seconds, disabled };
    save.mutate(({ mcp }) => ({ mcp: { ...mcp, [name.trim()]: entered } }));
  }

  return (
    <Form
      className="card stack"
      aria-label={t("MCP server")}
      isBusy={save.isPending}
      onSubmit={submit}
    >
      <FieldRow>
        <TextField
          label={t("Server name")}
          required
          autoFocus={!draft}
          readOnly={Boolean(saved)}
          fault={nameFault}
          value={name}
          onValue={(typed) => edit({ name: typed })}
        />
        <CountField
          label={t("Time limit")}
          hint={t("Optional, in seconds for one call.")}
          min={1}
          count={server.timeout_seconds}
          onCount={(timeout_seconds) => change({ timeout_seconds })}
        />
      </FieldRow>
      <div>
        <Segmented
          label={t("Transport")}
          options={{ stdio: t("Local program"), http: "Streamable HTTP" }}
          value={transport}
          onValue={(chosen) => edit({ transport: chosen })}
        />
      </div>
      {transport === "stdio" ? (
        <>
          <TextField
            label={t("Command")}
            required
            hint={t("The program alone. It runs on this computer, outside the sandbox.")}
            value={server.command ?? ""}
            onValue={(command) => change({ command })}
          />
          <LinesField
            label={t("Arguments")}
            hint={t("One on each line, without quotes.")}
            items={server.args}
            onItems={(args) => change({ args })}
          />
        </>
      ) : (
        <TextField
          label={t("Server address")}
          required
          placeholder="https://example.com/mcp"
          hint={saved?.settings.url && t("If it changes, type its secrets again.")}
          fault={addressFault(server.url ?? "")}
          value={server.url ?? ""}
          onValue={(url) => change({ url })}
        />
      )}
      <CodeField
        label={label}
        rows={2}
        placeholder={t("name{{separator}}value", { separator })}
        hint={PAIRS_HINT}
        fault={pairs.error}
        value={pairsText}
        onValue={(text) => edit({ pairs: { ...typedPairs, [field]: text } })}
      />
      <ProblemNotice problem={save.error} />
      <div className="actions">
        <SubmitButton>{t("Save server")}</SubmitButton>
        <Button onClick={close}>{t("Cancel")}</Button>
      </div>
    </Form>
  );
}
