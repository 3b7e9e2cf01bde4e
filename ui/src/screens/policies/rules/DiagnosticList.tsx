import type { Diagnostic } from "../../../api/generated";
import { Badge } from "../../../components/Marks";
import { VisibleText } from "../../../components/VisibleText";

export function DiagnosticList({ diagnostics }: { diagnostics: Diagnostic[] }) {
  if (diagnostics.length === 0) return null;
  return (
    <ul className="plain-list stack-tight" aria-label="Diagnostics">
      {diagnostics.map(({ severity, line, message }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: findings have no id, and the list is replaced whole
        <li key={index} className="diagnostic" data-severity={severity}>
          {severity === "warning" ? (
            <Badge tone="amber">Warning</Badge>
          ) : (
            <Badge tone="red">Error</Badge>
          )}
          <span className="diagnostic-line muted">Line {line}</span>
          <span>
            <VisibleText text={message} />
            {severity === "mismatch" && (
              <span className="muted"> (This does not prevent saving.)</span>
            )}
          </span>
        </li>
      ))}
    </ul>
  );
}
