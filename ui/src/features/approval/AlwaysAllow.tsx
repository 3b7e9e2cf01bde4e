import { useQuery } from "@tanstack/react-query";
import { type Ref, useId, useImperativeHandle, useRef, useState } from "react";
import type { GrantDraft, GrantReach, Offer, Scope } from "@/api/generated";
import { useCommandQuery, useOverview } from "@/api/queries";
import { call } from "@/api/transport";
import { Button } from "@/components/Button";
import { Checkbox } from "@/components/Checkbox";
import { CodeBlock } from "@/components/CodeBlock";
import { choicesFrom, SelectField } from "@/components/Field";
import { ProblemNotice } from "@/components/Notice";
import { VisibleText } from "@/components/VisibleText";
import { count, grouped } from "@/lib/format";
import { PastCall } from "../policy/PastCall";
import { SCOPE_NAMES } from "../policy/scopes";
import { ConsentButton } from "./ConsentButton";
import type { Answering } from "./useAnswer";
import "./AlwaysAllow.css";

const EXPIRIES = choicesFrom({
  hour: "1 hour",
  day: "1 day",
  week: "7 days",
  month: "30 days",
  never: "Never",
});
const DAY = 24 * 3600;
const SECONDS = { hour: 3600, day: DAY, week: 7 * DAY, month: 30 * DAY, never: null };

export type GrantHandle = { save: () => void };

type Props = {
  approval: string;
  isConnection: boolean;
  /** Among several cards it starts folded, so that the calls can be read one after the other. */
  isFolded: boolean;
  answering: Answering;
  ref: Ref<GrantHandle>;
};

export function AlwaysAllow(props: Props) {
  const { approval, isFolded } = props;
  const [wasOpened, setOpened] = useState(false);
  const { data: offers = [], error } = useCommandQuery(
    "grant_offers",
    { approval },
    { staleTime: Infinity },
  );
  const narrowest = offers.find(({ run_only }) => !run_only) ?? offers[0];
  if (!narrowest) return error?.code !== "settled" && <ProblemNotice problem={error} />;
  if (isFolded && !wasOpened)
    return (
      <div>
        <Button variant="quiet" onClick={() => setOpened(true)}>
          Always allow…
        </Button>
      </div>
    );
  return <GrantForm {...props} offers={offers} narrowest={narrowest} />;
}

function GrantForm({
  approval,
  isConnection,
  answering,
  offers,
  narrowest,
  ref,
}: Props & { offers: Offer[]; narrowest: Offer }) {
  const group = useId();
  const [offer, setOffer] = useState(narrowest);
  const [scope, setScope] = useState<Scope>("folder");
  const [expiry, setExpiry] = useState<keyof typeof SECONDS>("week");
  const [isForCommand, setForCommand] = useState(false);
  const grant: GrantDraft = {
    text: offer.text,
    scope: offer.run_only ? "run" : scope,
    expires_in_seconds: SECONDS[expiry],
  };
  // The button counts the other questions, so it waits for a new count whenever they change.
  const pending = useOverview().data?.approvals.map(({ id }) => id);
  const reach = useQuery({
    queryKey: ["grant_reach", approval, grant.text, grant.scope, pending],
    queryFn: () => call("grant_reach", { approval, grant }),
    gcTime: 0,
  });
  const others = reach.data?.waiting ?? 0;

  const isReady = answering.isReady && !reach.isPending;
  const save = () => answering.send({ decision: "approve", grant, whole_command: isForCommand });
  const section = useRef<HTMLElement>(null);

  useImperativeHandle(ref, () => ({
    // A rule is not saved unseen: the key first brings it into view.
    save() {
      const rule = section.current?.querySelector(".code-block");
      if (rule && rule.getBoundingClientRect().bottom > innerHeight)
        section.current?.scrollIntoView({ block: "end" });
      else if (isReady) save();
    },
  }));

  return (
    <section className="always-allow stack" ref={section} aria-label="Always allow">
      <h3>Always allow</h3>
      <div className="always-allow-choices">
        <div className="stack-tight" role="radiogroup" aria-label="What to allow">
          {offers.map((choice) => (
            <label key={choice.text} className="offer">
              <input
                type="radio"
                name={group}
                checked={choice.text === offer.text}
                onChange={() => setOffer(choice)}
              />
              <span>
                <VisibleText text={choice.title} />
                {choice.run_only && <span className="muted">, for this run</span>}
              </span>
            </label>
          ))}
        </div>
        <div className="always-allow-terms">
          <SelectField
            label="Scope"
            disabled={offer.run_only}
            options={choicesFrom(SCOPE_NAMES)}
            value={grant.scope}
            onValue={setScope}
          />
          <SelectField label="Expires" options={EXPIRIES} value={expiry} onValue={setExpiry} />
        </div>
      </div>
      {isConnection && (
        <Checkbox
          label="Also the other hosts that this command reaches"
          checked={isForCommand}
          onChecked={setForCommand}
        />
      )}
      <CodeBlock label="Rule to save" text={grant.text} whole />
      {reach.error?.code !== "settled" && <ProblemNotice problem={reach.error} />}
      {!reach.error && <ReachSummary reach={reach.data} />}
      <ConsentButton disabled={!isReady} onConsent={save}>
        Save rule and approve{others > 0 && ` this and ${count(others, "other waiting request")}`}
      </ConsentButton>
    </section>
  );
}

function ReachSummary({ reach }: { reach?: GrantReach }) {
  if (!reach) return <p className="small muted">Trying it on your history…</p>;
  const { saved_prompts, denied, denied_calls } = reach;
  const saved = (
    <>
      Tried on your history: it would have saved <strong>{count(saved_prompts, "prompt")}</strong>,
      and allowed
    </>
  );
  const allowed = `${count(denied, "call")} that you denied`;
  if (denied === 0)
    return (
      <p className="small muted">
        {saved} {allowed}.
      </p>
    );
  return (
    <details>
      <summary className="small muted">
        {saved} <strong className="reach-denied">{allowed}</strong>.
      </summary>
      <div className="reach-calls stack-tight">
        {denied_calls.map((call, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: no ids, and the list is replaced whole
          <PastCall key={index} call={call} />
        ))}
        {denied_calls.length < denied && (
          <p className="small muted">Only the newest {grouped(denied_calls.length)} are listed.</p>
        )}
      </div>
    </details>
  );
}
