import type { Preview, Span } from "@/api/generated";
import { CodeBlock } from "@/components/CodeBlock";
import { count } from "@/lib/format";
import { ChangesPreview, FilePreview } from "./ChangesPreview";
import { endpointsOf } from "./endpoints";

/** Exactly what a call would do, whole. */
export function CallPreview({ preview, marks }: { preview: Preview; marks?: Span[] }) {
  switch (preview.kind) {
    case "command":
      return <WholeText label="Command" text={preview.command} marks={marks} />;
    case "code":
      return <WholeText label="Code" text={preview.code} />;
    case "connection":
      return <ConnectionPreview {...preview} />;
    case "arguments":
    case "mcp":
      return <WholeText label="Arguments" text={preview.json} />;
    case "change":
      return <FilePreview {...preview} />;
    case "changes":
      return <ChangesPreview {...preview} />;
    case "question":
      return (
        <WholeText label="Question" text={[preview.question, ...preview.options].join("\n- ")} />
      );
  }
}

function ConnectionPreview(preview: Extract<Preview, { kind: "connection" }>) {
  const { command } = preview;
  const hosts = endpointsOf(preview);
  return (
    <div className="stack-tight">
      <WholeText
        label={hosts.length > 1 ? "Hosts and ports" : "Host and port"}
        text={hosts.join("\n")}
      />
      {command && (
        <>
          <p className="small muted">For the running command</p>
          <WholeText label="Running command" text={command} />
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
          {count(lines, "line")}, {count(text.length, "character")} in all
        </p>
      )}
    </div>
  );
}
