import { memo, type Ref, useImperativeHandle, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Approval } from "@/api/generated";
import { Button } from "@/components/Button";
import { Badge } from "@/components/Marks";
import { Notice, ProblemNotice } from "@/components/Notice";
import { clock, roughDuration } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";
import { useNow } from "@/lib/useNow";
import { isEditable } from "../sandbox/tools";
import { AlwaysAllow, type GrantHandle } from "./AlwaysAllow";
import { ApprovalIcon } from "./ApprovalIcon";
import { CallEditor } from "./CallEditor";
import { CallPreview } from "./CallPreview";
import { Circumstances } from "./Circumstances";
import { ConsentButton } from "./ConsentButton";
import { NoteField } from "./NoteField";
import { useAnswer } from "./useAnswer";
import "./ApprovalCard.css";

/** What the inbox's keys do. */
export type CardHandle = Record<"approve" | "grant" | "deny" | "edit", () => void>;

type Props = {
  approval: Approval;
  /** Its place among all pending approvals, from 1. */
  position: number;
  total: number;
  /** It no longer waits, and is only shown for what was typed into it. */
  isGone?: boolean;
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
  ref,
  onLeave,
}: Props) {
  const answering = useAnswer(approval, position, isGone);
  const { isReady, isOpen, isClosed, change, send } = answering;
  const isEditing = answering.edit !== undefined;

  const card = useRef<HTMLElement>(null);
  const note = useRef<HTMLInputElement>(null);
  const grant = useRef<GrantHandle>(null);
  const leave = onLeave ?? (() => card.current?.focus());

  useImperativeHandle(ref, () => ({
    // During an edit it would approve arguments that are no longer on screen.
    approve: () => isReady && !isEditing && send({ decision: "approve" }),
    grant: () => grant.current?.save(),
    deny() {
      change({ isDenying: true });
      note.current?.focus();
    },
    edit: () => isEditable(approval) && startEditing(),
  }));

  function startEditing() {
    // At once, so that the very next key lands in the field.
    if (!isEditing) flushSync(() => change({ edit: { texts: {} }, isDenying: false }));
    const field = card.current?.querySelector<HTMLInputElement>(".call-editor .input");
    field?.focus();
    field?.setSelectionRange(field.value.length, field.value.length);
  }

  function stopEditing() {
    change({ edit: undefined });
    leave();
  }

  const noteField = <NoteField ref={note} answering={answering} onLeave={leave} />;

  return (
    <section
      ref={card}
      className="approval stack"
      aria-label="Approval"
      data-approval={approval.id}
      tabIndex={-1}
    >
      {isClosed ? (
        <Closed approval={approval} onDismiss={answering.dismiss} />
      ) : (
        <div className="approval-head spread">
          <Badge tone="amber">Needs approval</Badge>
          <span className="small muted">
            {position} of {total} · <Waiting approval={approval} />
          </span>
        </div>
      )}
      <h2 className="approval-title">
        <ApprovalIcon approval={approval} />
        {isEditing ? `Edit the call to ${visible(approval.tool)}` : approval.title}
      </h2>
      {approval.preview.kind === "mcp" && (
        <Notice tone="amber" title="This server runs outside the sandbox" />
      )}
      {approval.in_new_container && (
        <Notice tone="amber" title="This would run in a new container">
          <p>
            Files outside the workspace and the home folder, such as those in /tmp, are gone. So are
            the processes that were running.
          </p>
        </Notice>
      )}
      {isEditing ? (
        <CallEditor approval={approval} answering={answering} onCancel={stopEditing}>
          {noteField}
        </CallEditor>
      ) : (
        <>
          <CallPreview preview={approval.preview} marks={approval.marks} />
          <Circumstances approval={approval} />
          {noteField}
          <div className="approval-buttons">
            <ConsentButton
              variant="primary"
              disabled={!isReady}
              onConsent={() => send({ decision: "approve" })}
            >
              Approve
            </ConsentButton>
            <Button disabled={!isReady} onClick={() => send({ decision: "deny" })} data-denies>
              Deny
            </Button>
            {isEditable(approval) && (
              <Button disabled={!isOpen} onClick={startEditing}>
                Edit
              </Button>
            )}
          </div>
        </>
      )}
      <ProblemNotice problem={answering.problem} />
      {!isEditing && !isClosed && (
        <AlwaysAllow ref={grant} approval={approval.id} answering={answering} />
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
      title={hasTimedOut ? "This request timed out" : "This request no longer waits"}
      action={<Button onClick={onDismiss}>Dismiss</Button>}
    >
      <p>What you typed is kept here until you dismiss it.</p>
    </Notice>
  );
}

function Waiting({ approval: { requested_at, expires_at } }: { approval: Approval }) {
  const now = useNow();
  if (!expires_at) return `waiting ${roughDuration(now - Date.parse(requested_at))}`;
  return (
    <strong className="approval-countdown" role="timer">
      denied in {clock(Date.parse(expires_at) - now)}
    </strong>
  );
}
