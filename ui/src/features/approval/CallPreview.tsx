import type { Preview, Span } from "@/api/generated";
import { CodeBlock } from "@/components/CodeBlock";
import { DiffView } from "@/components/DiffView";
import { LineCounts } from "@/components/Marks";
import { VisibleCode } from "@/components/VisibleText";
import { count } from "@/lib/format";
import "./CallPreview.css";

/** Exactly what a call would do, whole. */
export function CallPreview({ preview, marks }: { preview: Preview; marks?: Span[] }) {
  switch (preview.kind) {
    case "command":
      return <WholeText label="Command" text={preview.command} marks={marks} />;
    case "code":
      return <WholeText label="Code" text={preview.code} />;
    case "connection":
      return <WholeText label="Host and port" text={`${preview.host}:${preview.port}`} />;
    case "arguments":
    case "mcp":
      return <WholeText label="Arguments" text={preview.json} />;
    case "change":
      return (
        <div className="change-preview framed">
          <p className="change-preview-head spread">
            <VisibleCode className="verbatim" text={preview.path} />
            <LineCounts {...preview.diff} />
          </p>
          <DiffView path={preview.path} diff={preview.diff} />
        </div>
      );
  }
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
