import type { Replay } from "@/api/generated";
import { useCommand } from "@/api/queries";
import { Button } from "@/components/Button";
import { ProblemNotice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { PastCall } from "@/features/policy/PastCall";
import { count, grouped } from "@/lib/format";
import { VerdictBadge } from "./TrialResult";
import "./Trial.css";

export function ReplayHistory({ text, saved }: { text: string; saved: string | null }) {
  const replay = useCommand("replay_policy");
  const comparedWith = replay.isSuccess ? replay.variables.saved : saved;
  return (
    <Section title="Past calls">
      <div className="card stack">
        <div className="spread">
          <p className="muted">
            {comparedWith === null
              ? "This text is compared with the verdicts given at the time."
              : "Your draft is compared with the saved policy."}{" "}
            Grants play no part.
          </p>
          <Button disabled={replay.isPending} onClick={() => replay.mutate({ text, saved })}>
            {replay.isPending ? "Replaying…" : "Replay history"}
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
      {isStale && <p className="trial-stale">Out of date: the text has changed since.</p>}
      <p role="status">
        <strong>
          {grouped(altered)} of {count(calls, "past call")} would get another verdict
        </strong>
        {listed.length < altered && (
          <span className="muted">. Only the newest {grouped(listed.length)} are listed.</span>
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
