import type { Protection, RunSummary } from "@/api/generated";
import { Notice } from "@/components/Notice";
import { agentLabel } from "@/features/runs/agents";
import { engineText } from "@/lib/engineText";
import { t } from "@/lib/text";
import "@/features/sandbox/Protections.css";

/** Stands where another run has its message field, on every tab. */
export function ConnectedNotice({
  run,
  protections,
}: {
  run: RunSummary;
  protections: Protection[];
}) {
  const lacking = protections.filter(({ holds }) => !holds);
  return (
    <Notice
      tone="grey"
      title={t("{{agent}} runs outside Paddock. Write to it there.", {
        agent: agentLabel(run.setup.agent ?? ""),
      })}
    >
      <ul className="protections small">
        {lacking.map(({ text }) => (
          <li key={text}>{engineText(text)}</li>
        ))}
      </ul>
    </Notice>
  );
}
