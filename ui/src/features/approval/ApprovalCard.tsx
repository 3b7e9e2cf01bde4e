import { memo, type Ref, useRef, useState } from "react";
import type { Approval } from "@/api/generated";
import { Button } from "@/components/Button";
import { Badge } from "@/components/Marks";
import { Notice, ProblemNotice } from "@/components/Notice";
import { engineText } from "@/lib/engineText";
import { clock, roughDuration } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";
import { t } from "@/lib/text";
import { useNow } from "@/lib/useNow";
import { AgentQuestion } from "./AgentQuestion";
import { ApprovalIcon } from "./ApprovalIcon";
import type { CardHandle } from "./cardHandle";
import { Request } from "./Request";
import { useAnswer } from "./useAnswer";
import { wordingOf } from "./wording";
import "./ApprovalCard.css";

type Props = {
  approval: Approval;
  /** Its place among all pending approvals, from 1. */
  position: number;
  total: number;
  /** It no longer waits, and is only shown for what was typed into it. */
  isGone?: boolean;
  /** Other cards are shown above or below it. */
  isAmongOthers?: boolean;
  ref?: Ref<CardHandle>;
  /** Takes the focus back from a field that a key led to. */
  onLeave?: () => void;
};

/**
 * Key it by the approval's id.
 * It never takes focus and is no form, so a stray Enter answers nothing.
 */
export const ApprovalCard = memo(function ApprovalCard({
  approval,
  position,
  total,
  isGone = false,
  isAmongOthers = false,
  ref,
  onLeave,
}: Props) {
  const { preview } = approval;
  const answering = useAnswer(approval, position, isGone);
  const card = useRef<HTMLElement>(null);
  const leave = onLeave ?? (() => card.current?.focus());

  return (
    <section
      ref={card}
      className="approval stack"
      aria-label={t("Approval")}
      data-approval={approval.id}
      tabIndex={-1}
    >
      {answering.isClosed ? (
        <Closed approval={approval} onDismiss={answering.dismiss} />
      ) : (
        <div className="approval-head spread">
          <Badge tone="amber">{wordingOf(approval).badge}</Badge>
          <span className="small muted">
            {t("{{position}} of {{total}}", { position, total })} · <Waiting approval={approval} />
          </span>
        </div>
      )}
      <h2 className="approval-title">
        <ApprovalIcon approval={approval} />
        {answering.edit
          ? t("Edit the call to {{tool}}", { tool: visible(approval.tool) })
          : engineText(approval.title)}
      </h2>
      {preview.kind === "question" ? (
        <>
          <AgentQuestion
            ref={ref}
            question={preview.question}
            options={preview.options}
            answering={answering}
            onLeave={leave}
          />
          <ProblemNotice problem={answering.problem} />
        </>
      ) : (
        <Request
          ref={ref}
          approval={approval}
          answering={answering}
          isAmongOthers={isAmongOthers}
          card={card}
          onLeave={leave}
        />
      )}
    </section>
  );
});

function Closed({
  approval: { expires_at },
  onDismiss,
}: {
  approval: Approval;
  onDismiss: () => void;
}) {
  // Decided once: a request that was answered elsewhere does not time out later.
  const [hasTimedOut] = useState(expires_at !== null && Date.parse(expires_at) <= Date.now());
  return (
    <Notice
      tone="amber"
      title={hasTimedOut ? t("This request timed out") : t("This request no longer waits")}
      action={<Button onClick={onDismiss}>{t("Dismiss")}</Button>}
    >
      <p>{t("What you typed is kept here until you dismiss it.")}</p>
    </Notice>
  );
}

function Waiting({ approval }: { approval: Approval }) {
  const { requested_at, expires_at } = approval;
  const now = useNow();
  if (!expires_at)
    return t("waiting {{time}}", { time: roughDuration(now - Date.parse(requested_at)) });
  return (
    <strong className="approval-countdown" role="timer">
      {wordingOf(approval).timesOut(clock(Date.parse(expires_at) - now))}
    </strong>
  );
}
