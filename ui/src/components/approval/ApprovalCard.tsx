import { memo, type Ref, useImperativeHandle, useRef, useState } from "react";
import type { Approval } from "../../api/generated";
import { clock, roughDuration } from "../../lib/format";
import { isEditable } from "../../lib/tools";
import { useNow } from "../../lib/useNow";
import { Button } from "../Button";
import { Badge } from "../Marks";
import { Notice, ProblemNotice } from "../Notice";
import { AlwaysAllow } from "./AlwaysAllow";
import { ApprovalIcon } from "./ApprovalIcon";
import { approvalTitle } from "./approvalTitle";
import { CallEditor } from "./CallEditor";
import { CallPreview } from "./CallPreview";
import { Circumstances } from "./Circumstances";
import { NoteField, type NoteHandle } from "./NoteField";
import { useAnswer } from "./useAnswer";
import "./ApprovalCard.css";

/** What the inbox's keys do. */
export type CardHandle = Record<"approve" | "deny" | "edit", () => void>;

type Props = {
  approval: Approval;
  /** Its place among all pending approvals, from 1. */
  position: number;
  total: number;
  ref?: Ref<CardHandle>;
  /** Takes the focus back from a field that a key led to. */
  onLeave?: () => void;
};

/** Key it by the approval's id. It never takes focus and is no form, so a stray Enter answers nothing. */
export const ApprovalCard = memo(function ApprovalCard({
  approval,
  position,
  total,
  ref,
  onLeave,
}: Props) {
  const [isEditing, setIsEditing] = useState(false);
  const answering = useAnswer(approval.id, `${position} ${isEditing}`);
  const { isReady, send } = answering;
  const note = useRef<NoteHandle>(null);

  useImperativeHandle(ref, () => ({
    // During an edit it would approve arguments that are no longer on screen.
    approve: () => !isEditing && send({ decision: "approve" }),
    deny: () => isReady && !isEditing && note.current?.startDenial(),
    edit: () => isReady && isEditable(approval) && setIsEditing(true),
  }));

  function stopEditing() {
    setIsEditing(false);
    onLeave?.();
  }

  const noteField = <NoteField ref={note} answering={answering} onLeave={onLeave} />;
  return (
    <section className="approval stack" aria-label="Approval" data-approval={approval.id}>
      <div className="approval-head spread">
        <Badge tone="amber">Needs approval</Badge>
        <span className="small muted">
          {position} of {total} · <Waiting approval={approval} />
        </span>
      </div>
      <h2 className="approval-title">
        <ApprovalIcon approval={approval} />
        {approvalTitle(approval)}
      </h2>
      {approval.preview.kind === "mcp" && (
        <Notice tone="amber" title="This server runs outside the sandbox" />
      )}
      {isEditing ? (
        <CallEditor
          approval={approval}
          answering={answering}
          onCancel={stopEditing}
          onSent={onLeave}
        >
          {noteField}
        </CallEditor>
      ) : (
        <>
          <CallPreview preview={approval.preview} marks={approval.marks} />
          <Circumstances approval={approval} />
          {noteField}
          <div className="approval-buttons">
            <Button
              variant="primary"
              disabled={!isReady}
              onClick={() => send({ decision: "approve" })}
            >
              Approve
            </Button>
            <Button disabled={!isReady} onClick={() => send({ decision: "deny" })}>
              Deny
            </Button>
            {isEditable(approval) && (
              <Button disabled={!isReady} onClick={() => setIsEditing(true)}>
                Edit
              </Button>
            )}
          </div>
        </>
      )}
      {answering.wasSettled ? (
        <p className="muted">This request was already answered.</p>
      ) : (
        <ProblemNotice problem={answering.problem} />
      )}
      {!isEditing && <AlwaysAllow approval={approval.id} answering={answering} />}
    </section>
  );
});

function Waiting({ approval: { requested_at, expires_at } }: { approval: Approval }) {
  const now = useNow();
  if (!expires_at) return `waiting ${roughDuration(now - Date.parse(requested_at))}`;
  return (
    <strong className="approval-countdown" role="timer">
      denied in {clock(Date.parse(expires_at) - now)}
    </strong>
  );
}
