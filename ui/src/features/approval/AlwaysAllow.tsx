import { useQuery } from "@tanstack/react-query";
import { type ReactNode, type Ref, useId, useImperativeHandle, useRef, useState } from "react";
import type { GrantDraft, GrantReach, Offer, Scope } from "@/api/generated";
import { useCommandQuery, useOverview } from "@/api/queries";
import { call } from "@/api/transport";
import { Button } from "@/components/Button";
import { Checkbox } from "@/components/Checkbox";
import { CodeBlock } from "@/components/CodeBlock";
import { choicesFrom, SelectField } from "@/components/Field";
import { ProblemNotice } from "@/components/Notice";
import { VisibleText } from "@/components/VisibleText";
import { offerTitle } from "@/features/policy/offerTitle";
import { grouped } from "@/lib/format";
import { rich } from "@/lib/richText";
import { plural, t } from "@/lib/text";
import { PastCall } from "../policy/PastCall";
import { SCOPE_NAMES } from "../policy/scopes";
import { ConsentButton } from "./ConsentButton";
import type { Answering } from "./useAnswer";
import "./AlwaysAllow.css";

const EXPIRIES = choicesFrom({
  hour: t("1 hour"),
  day: t("1 day"),
  week: t("7 days"),
  month: t("30 days"),
  never: t("Never"),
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
          {t("Always allow…")}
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
    <section className="always-allow stack" ref={section} aria-label={t("Always allow")}>
      <h3>{t("Always allow")}</h3>
      <div className="always-allow-choices">
        <div className="stack-tight" role="radiogroup" aria-label={t("What to allow")}>
          {offers.map((choice) => (
            <label key={choice.text} className="offer">
              <input
                type="radio"
                name={group}
                checked={choice.text === offer.text}
                onChange={() => setOffer(choice)}
              />
              <span>
                <VisibleText text={offerTitle(choice)} />
                {choice.run_only && <span className="muted">{t(", for this run")}</span>}
              </span>
            </label>
          ))}
        </div>
        <div className="always-allow-terms">
          <SelectField
            label={t("Scope")}
            disabled={offer.run_only}
            options={choicesFrom(SCOPE_NAMES)}
            value={grant.scope}
            onValue={setScope}
          />
          <SelectField label={t("Expires")} options={EXPIRIES} value={expiry} onValue={setExpiry} />
        </div>
      </div>
      {isConnection && (
        <Checkbox
          label={t("Also the other hosts that this command reaches")}
          checked={isForCommand}
          onChecked={setForCommand}
        />
      )}
      <CodeBlock label={t("Rule to save")} text={grant.text} whole />
      {reach.error?.code !== "settled" && <ProblemNotice problem={reach.error} />}
      {!reach.error && <ReachSummary reach={reach.data} />}
      <ConsentButton disabled={!isReady} onConsent={save}>
        {others > 0
          ? plural(
              others,
              "Save rule and approve this and {{count}} other waiting request",
              "Save rule and approve this and {{count}} other waiting requests",
            )
          : t("Save rule and approve")}
      </ConsentButton>
    </section>
  );
}

function ReachSummary({ reach }: { reach?: GrantReach }) {
  if (!reach) return <p className="small muted">{t("Trying it on your history…")}</p>;
  const { saved_prompts, denied, denied_calls } = reach;
  const tried = (calls: ReactNode) =>
    rich("Tried on your history: it would have saved {{prompts}}, and allowed {{calls}}.", {
      prompts: <strong>{plural(saved_prompts, "{{count}} prompt", "{{count}} prompts")}</strong>,
      calls,
    });
  const allowed = plural(
    denied,
    "{{count}} call that you denied",
    "{{count}} calls that you denied",
  );
  if (denied === 0) return <p className="small muted">{tried(allowed)}</p>;
  return (
    <details>
      <summary className="small muted">
        {tried(<strong className="reach-denied">{allowed}</strong>)}
      </summary>
      <div className="reach-calls stack-tight">
        {denied_calls.map((call, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: no ids, and the list is replaced whole
          <PastCall key={index} call={call} />
        ))}
        {denied_calls.length < denied && (
          <p className="small muted">
            {t("Only the newest {{number}} are listed.", { number: grouped(denied_calls.length) })}
          </p>
        )}
      </div>
    </details>
  );
}
