import type { Approval } from "../../api/generated";
import { capitalized } from "../../lib/format";
import { markedStretches } from "../../lib/marks";
import { whereItRuns } from "../../lib/tools";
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
      {preview.kind === "connection" ? (
        <>
          <Fact name="Meanwhile">The running command waits, and its time limit is paused</Fact>
          <Fact name="Answer">Holds for the rest of this run</Fact>
          <Fact name="Risk">The working copy can be sent to it</Fact>
        </>
      ) : (
        <Fact name="Runs in">{whereItRuns(approval.tool)}</Fact>
      )}
      {(preview.kind === "command" || preview.kind === "code") && (
        <>
          <Fact name="Can reach">Only hosts that policy or you allow</Fact>
          <Fact name="Time limit">{preview.timeout_seconds} s</Fact>
        </>
      )}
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
