import type { JsonValue, Trial, Verdict } from "@/api/generated";
import { CodeBlock } from "@/components/CodeBlock";
import { Fact, Facts } from "@/components/Facts";
import { Badge } from "@/components/Marks";
import { VisibleText } from "@/components/VisibleText";
import { RuleList } from "@/features/policy/RuleList";
import { engineText } from "@/lib/engineText";
import { rich } from "@/lib/richText";
import { t } from "@/lib/text";
import { isObject } from "@/lib/toolArguments";

const TONES = { allow: "green", ask: "amber", deny: "red" } as const;
const VERDICTS = { allow: t("Allow"), ask: t("Ask"), deny: t("Deny") };

type Props = { trial: Trial; input: JsonValue; isStale: boolean };

export function TrialResult({ trial: { judgement, rules, commands }, input, isStale }: Props) {
  const line = isObject(input) && commands.length > 0 ? input.command : undefined;
  return (
    <div className="trial-result stack" role="status" data-stale={isStale}>
      {isStale && (
        <p className="trial-stale">{t("Out of date: the policy or the call has changed since.")}</p>
      )}
      <p>
        <VerdictBadge verdict={judgement.verdict} />{" "}
        <VisibleText text={engineText(judgement.reason)} />
      </p>
      {typeof line === "string" && (
        <CodeBlock label={t("Judged command")} text={line} marks={judgement.marks} whole />
      )}
      <Facts>
        {rules.length > 0 && (
          <Fact name={t("Decided by")}>
            <RuleList rules={rules} />
          </Fact>
        )}
        {commands.map((command, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a part is known by its place
          <Fact key={index} name={t("Part {{number}}", { number: index + 1 })}>
            <CommandFacts command={command} />
          </Fact>
        ))}
      </Facts>
      {commands.length > 0 && (
        <p className="small muted">
          {rich("A rule reads each part's facts as {{name}}.", {
            name: <code>context.command</code>,
          })}
        </p>
      )}
    </div>
  );
}

const FIRST_FACTS = ["text", "program", "verb", "args"];

function CommandFacts({ command }: { command: JsonValue }) {
  if (!isObject(command)) return null;
  const names = [...new Set([...FIRST_FACTS, ...Object.keys(command)])].filter(
    (name) => name in command,
  );
  return (
    <p className="command-facts">
      {names.map((name) => (
        <code key={name}>
          <span className="muted">{name}:</span>{" "}
          <VisibleText text={JSON.stringify(command[name])} />
        </code>
      ))}
    </p>
  );
}

export function VerdictBadge({ verdict }: { verdict: Verdict }) {
  return <Badge tone={TONES[verdict]}>{VERDICTS[verdict]}</Badge>;
}
