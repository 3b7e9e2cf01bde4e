import type { Approval } from "../../api/generated";
import { capitalized } from "../../lib/format";
import { markedStretches } from "../../lib/marks";
import { Fact, Facts } from "../Facts";
import { ScrollBox } from "../ScrollBox";
import { VisibleText } from "../VisibleText";
import { RuleList } from "./RuleList";

export function Circumstances({ approval }: { approval: Approval }) {
  const { rules, reason, preview, marks, agent_said } = approval;
  const saysOnlyRules = reason === `asked by ${rules.map(({ name }) => name).join(", ")}`;
  return (
    <Facts>
      {preview.kind === "command" && marks.length > 0 && (
        <Fact name="Asked for">{explainMarks(preview.command, approval)}</Fact>
      )}
      {!saysOnlyRules && (
        <Fact name="Reason">
          <VisibleText text={capitalized(reason)} />
        </Fact>
      )}
      {rules.length > 0 && (
        <Fact name="Rule">
          <RuleList rules={rules} />
        </Fact>
      )}
      <Fact name="Runs in">This run's container, on a working copy</Fact>
      {preview.kind === "command" && <Fact name="Time limit">{preview.timeout_seconds} s</Fact>}
      {agent_said.trim() && (
        <Fact name="Agent said">
          <ScrollBox label="What the agent said" className="approval-quote muted">
            “<VisibleText text={agent_said.trim()} />”
          </ScrollBox>
        </Fact>
      )}
    </Facts>
  );
}

function explainMarks(command: string, { marks }: Approval): string {
  const stretches = markedStretches(command, marks);
  const marked = stretches.filter(({ isMarked }) => isMarked).length;
  const hasRest = stretches.some(({ isMarked, text }) => !isMarked && /[^\s;&|()]/.test(text));
  if (!hasRest) return marked > 1 ? "Each of the marked parts." : "The whole command.";
  return `${marked > 1 ? `The ${marked} marked parts` : "The marked part"}. The rest is allowed.`;
}
