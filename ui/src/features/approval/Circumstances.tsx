import type { Approval, Span } from "@/api/generated";
import { usePlaceOf } from "@/api/queries";
import { CodeBlock } from "@/components/CodeBlock";
import { Fact, Facts } from "@/components/Facts";
import { ScrollBox } from "@/components/ScrollBox";
import { VisibleText } from "@/components/VisibleText";
import { engineText } from "@/lib/engineText";
import { capitalized } from "@/lib/format";
import { markedStretches } from "@/lib/marks";
import { t } from "@/lib/text";
import { reachOf } from "../sandbox/places";
import { canBeRewound, isPlainCall, whereItRuns } from "../sandbox/tools";

export function Circumstances({ approval }: { approval: Approval }) {
  const { rules, reason, preview, marks, agent_said } = approval;
  const place = usePlaceOf(approval.run);
  return (
    <Facts>
      {preview.kind === "command" && marks.length > 0 && (
        <Fact name={t("Asked for")}>{explainMarks(preview.command, marks)}</Fact>
      )}
      <Fact name={t("Reason")}>
        <Reason reason={reason} rules={rules} />
      </Fact>
      {preview.kind === "connection" && (
        <>
          <Fact name={t("Meanwhile")}>
            {t("The running command waits, and its time limit is paused")}
          </Fact>
          <Fact name={t("Answer")}>{t("Holds for the rest of this run")}</Fact>
          <Fact name={t("Risk")}>{t("Any file that the agent can read can be sent there")}</Fact>
        </>
      )}
      {preview.kind === "changes" && (
        <Fact name={t("Taking back")}>{t("Undoes this step in every file that it changed")}</Fact>
      )}
      {isPlainCall(approval) && (
        <Fact name={t("Runs in")}>{whereItRuns(approval.tool_kind, place)}</Fact>
      )}
      {(preview.kind === "command" || preview.kind === "code") && (
        <>
          {place && <Fact name={t("Can reach")}>{reachOf(place)}</Fact>}
          <Fact name={t("Time limit")}>
            {preview.kind === "command" && preview.background
              ? t("None: it goes on in the background until the run comes to rest")
              : describeLimit(preview.timeout_seconds)}
          </Fact>
        </>
      )}
      {place && canBeRewound(approval.tool_kind, place) && (
        <Fact name={t("Undo")}>{t("Changes to the copy can be rewound")}</Fact>
      )}
      {preview.kind === "mcp" && preview.description.trim() && (
        <Fact name={t("Server says")}>
          <Quote label={t("What the server says of this tool")} text={preview.description} />
          <p className="small">
            {t("Untrusted: the server wrote this, and the tool may do something else.")}
          </p>
        </Fact>
      )}
      {agent_said.trim() && (
        <Fact name={t("Agent said")}>
          <Quote label={t("What the agent said")} text={agent_said} />
        </Fact>
      )}
    </Facts>
  );
}

/** Another agent need not say what its limit is. */
const describeLimit = (seconds: number) =>
  seconds > 0 ? t("{{seconds}} s", { seconds }) : t("The agent's own");

/** The reason names its rules, and opens on their text. */
function Reason({ reason, rules }: Pick<Approval, "reason" | "rules">) {
  const words = <VisibleText text={capitalized(rules.length > 0 ? engineText(reason) : reason)} />;
  if (rules.length === 0) return words;
  return (
    <details>
      <summary>{words}</summary>
      <CodeBlock label={t("Rule")} text={rules.map(({ text }) => text).join("\n\n")} />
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
  if (!hasRest) return marked > 1 ? t("Each of the marked parts.") : t("The whole command.");
  return marked > 1
    ? t("The {{number}} marked parts. The rest is allowed.", { number: marked })
    : t("The marked part. The rest is allowed.");
}
