import type { Preview, Span } from "@/api/generated";
import { CodeBlock } from "@/components/CodeBlock";
import { plural, t } from "@/lib/text";
import { ChangesPreview, FilePreview } from "./ChangesPreview";
import { endpointsOf } from "./endpoints";

/** Exactly what a call would do, whole. */
export function CallPreview({ preview, marks }: { preview: Preview; marks?: Span[] }) {
  switch (preview.kind) {
    case "command":
      return <WholeText label={t("Command")} text={preview.command} marks={marks} />;
    case "code":
      return <WholeText label={t("Code")} text={preview.code} />;
    case "connection":
      return <ConnectionPreview {...preview} />;
    case "arguments":
    case "mcp":
      return <WholeText label={t("Arguments")} text={preview.json} />;
    case "change":
      return <FilePreview {...preview} />;
    case "changes":
      return <ChangesPreview {...preview} />;
    case "question":
      return (
        <WholeText
          label={t("Question")}
          text={[preview.question, ...preview.options].join("\n- ")}
        />
      );
  }
}

function ConnectionPreview(preview: Extract<Preview, { kind: "connection" }>) {
  const { command } = preview;
  const hosts = endpointsOf(preview);
  return (
    <div className="stack-tight">
      <WholeText
        label={hosts.length > 1 ? t("Hosts and ports") : t("Host and port")}
        text={hosts.join("\n")}
      />
      {command && (
        <>
          <p className="small muted">{t("For the running command")}</p>
          <WholeText label={t("Running command")} text={command} />
        </>
      )}
    </div>
  );
}

/** The size is stated, because blank lines could push the rest of a command out of sight. */
function WholeText({ label, text, marks }: { label: string; text: string; marks?: Span[] }) {
  const lines = text.split("\n").length;
  return (
    <div className="stack-tight">
      <CodeBlock label={label} text={text} marks={marks} whole />
      {(lines > 5 || text.length > 200) && (
        <p className="small muted">
          {t("{{lines}}, {{characters}} in all", {
            lines: plural(lines, "{{count}} line", "{{count}} lines"),
            characters: plural(text.length, "{{count}} character", "{{count}} characters"),
          })}
        </p>
      )}
    </div>
  );
}
