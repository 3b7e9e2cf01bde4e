import type { Approval, Span } from "@/api/generated";
import { usePlaceOf } from "@/api/queries";
import { CodeBlock } from "@/components/CodeBlock";
import { Fact, Facts } from "@/components/Facts";
import { ScrollBox } from "@/components/ScrollBox";
import { VisibleText } from "@/components/VisibleText";
import { capitalized } from "@/lib/format";
import { markedStretches } from "@/lib/marks";
import { reachOf } from "../sandbox/places";
import { canBeRewound, isPlainCall, whereItRuns } from "../sandbox/tools";

export function Circumstances({ approval }: { approval: Approval }) {
  const { rules, reason, preview, marks, agent_said } = approval;
  const place = usePlaceOf(approval.run);
  return (
    <Facts>
      {preview.kind === "command" && marks.length > 0 && (
        <Fact name="Asked for">{explainMarks(preview.command, marks)}</Fact>
      )}
      <Fact name="Reason">
        <Reason reason={reason} rules={rules} />
      </Fact>
      {preview.kind === "connection" && (
        <>
          <Fact name="Meanwhile">The running command waits, and its time limit is paused</Fact>
          <Fact name="Answer">Holds for the rest of this run</Fact>
          <Fact name="Risk">Any file that the agent can read can be sent there</Fact>
        </>
      )}
      {preview.kind === "changes" && (
        <Fact name="Taking back">Undoes this step in every file that it changed</Fact>
      )}
      {isPlainCall(approval) && (
        <Fact name="Runs in">{whereItRuns(approval.tool_kind, place)}</Fact>
      )}
      {(preview.kind === "command" || preview.kind === "code") && (
        <>
          {place && <Fact name="Can reach">{reachOf(place)}</Fact>}
          <Fact name="Time limit">
            {preview.kind === "command" && preview.background
              ? "None: it goes on in the background until the run comes to rest"
              : describeLimit(preview.timeout_seconds)}
          </Fact>
        </>
      )}
      {place && canBeRewound(approval.tool_kind, place) && (
        <Fact name="Undo">Changes to the copy can be rewound</Fact>
      )}
      {preview.kind === "mcp" && preview.description.trim() && (
        <Fact name="Server says">
          <Quote label="What the server says of this tool" text={preview.description} />
          <p className="small">
            Untrusted: the server wrote this, and the tool may do something else.
          </p>
        </Fact>
      )}
      {agent_said.trim() && (
        <Fact name="Agent said">
          <Quote label="What the agent said" text={agent_said} />
        </Fact>
      )}
    </Facts>
  );
}

/** Another agent need not say what its limit is. */
const describeLimit = (seconds: number) => (seconds > 0 ? `${seconds} s` : "The agent's own");

/** The reason names its rules, and opens on their text. */
function Reason({ reason, rules }: Pick<Approval, "reason" | "rules">) {
  const words = <VisibleText text={capitalized(reason)} />;
  if (rules.length === 0) return words;
  return (
    <details>
      <summary>{words}</summary>
      <CodeBlock label="Rule" text={rules.map(({ text }) => text).join("\n\n")} />
    </details>
  );
}

function Quote({ label, text }: { label: string; text: string }) {
  return (
    <ScrollBox label={label} className="approval-quote muted">
      “<VisibleText text={text.trim()} />”
    </ScrollBox>
  );
}

function explainMarks(command: string, marks: Span[]): string {
  const stretches = markedStretches(command, marks);
  const marked = stretches.filter(({ isMarked }) => isMarked).length;
  const hasRest = stretches.some(({ isMarked, text }) => !isMarked && /[^\s;&|()]/.test(text));
  if (!hasRest) return marked > 1 ? "Each of the marked parts." : "The whole command.";
  const parts = marked > 1 ? `The ${marked} marked parts` : "The marked part";
  return `${parts}. The rest is allowed.`;
}
