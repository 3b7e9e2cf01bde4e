import type { Replay } from "@/api/generated";
import { useCommand } from "@/api/queries";
import { Button } from "@/components/Button";
import { ProblemNotice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { PastCall } from "@/features/policy/PastCall";
import { grouped } from "@/lib/format";
import { plural, t } from "@/lib/text";
import { VerdictBadge } from "./TrialResult";
import "./Trial.css";

export function ReplayHistory({ text, saved }: { text: string; saved: string | null }) {
  const replay = useCommand("replay_policy");
  const comparedWith = replay.isSuccess ? replay.variables.saved : saved;
  return (
    <Section title={t("Past calls")}>
      <div className="card stack">
        <div className="spread">
          <p className="muted">
            {comparedWith === null
              ? t("This text is compared with the verdicts given at the time.")
              : t("Your draft is compared with the saved policy.")}{" "}
            {t("Grants play no part.")}
          </p>
          <Button disabled={replay.isPending} onClick={() => replay.mutate({ text, saved })}>
            {replay.isPending ? t("Replaying…") : t("Replay history")}
          </Button>
        </div>
        <ProblemNotice problem={replay.error} />
        {replay.isSuccess && (
          <Result replay={replay.data} isStale={replay.variables.text !== text} />
        )}
      </div>
    </Section>
  );
}

function Result({
  replay: { calls, altered, listed },
  isStale,
}: {
  replay: Replay;
  isStale: boolean;
}) {
  return (
    <div className="trial-result stack" data-stale={isStale}>
      {isStale && <p className="trial-stale">{t("Out of date: the text has changed since.")}</p>}
      <p role="status">
        <strong>
          {plural(
            calls,
            "{{altered}} of {{count}} past call would get another verdict",
            "{{altered}} of {{count}} past calls would get another verdict",
            { altered: grouped(altered) },
          )}
        </strong>
        {listed.length < altered && (
          <span className="muted">
            . {t("Only the newest {{number}} are listed.", { number: grouped(listed.length) })}
          </span>
        )}
      </p>
      {listed.length > 0 && (
        <ul className="plain-list stack-tight">
          {listed.map(({ call, before, after, reason }, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: no ids, and the list is replaced whole
            <li key={index} className="altered-call">
              <span>
                <VerdictBadge verdict={before} /> → <VerdictBadge verdict={after} />
              </span>
              <PastCall call={call} reason={reason} />
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
