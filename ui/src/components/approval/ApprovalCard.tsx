import { useMutation } from "@tanstack/react-query";
import type { Approval, Decision } from "../../api/generated";
import { refresh } from "../../api/queries";
import { call } from "../../api/transport";
import { roughDuration } from "../../lib/format";
import { useDraft } from "../../lib/useDraft";
import { useNow } from "../../lib/useNow";
import { Button } from "../Button";
import { Fact, Facts } from "../Facts";
import { TextField } from "../Field";
import { Badge } from "../Marks";
import { ProblemNotice } from "../Notice";
import { ScrollBox } from "../ScrollBox";
import { VisibleText } from "../VisibleText";
import { approvalTitle } from "./approvalTitle";
import { CallPreview } from "./CallPreview";
import { RuleList } from "./RuleList";
import { useArmed } from "./useArmed";
import "./ApprovalCard.css";

type Props = {
  approval: Approval;
  /** Its place among all pending approvals, from 1. */
  position: number;
  total: number;
};

/** Key it by the approval's id. It never takes focus and is no form, so a stray Enter answers nothing. */
export function ApprovalCard({ approval, position, total }: Props) {
  return (
    <section className="approval stack" aria-label="Approval" data-approval={approval.id}>
      <div className="approval-head spread">
        <Badge tone="amber">Needs approval</Badge>
        <span className="small muted">
          {position} of {total} · <Waiting since={approval.requested_at} />
        </span>
      </div>
      <h2 className="approval-title">{approvalTitle(approval)}</h2>
      <CallPreview preview={approval.preview} />
      <Circumstances approval={approval} />
      <Answer id={approval.id} position={position} />
    </section>
  );
}

function Waiting({ since }: { since: string }) {
  return `waiting ${roughDuration(useNow() - Date.parse(since))}`;
}

function Circumstances({ approval: { rules, reason, preview, agent_said } }: { approval: Approval }) {
  return (
    <Facts>
      <Fact name={rules.length > 0 ? "Rule" : "Reason"}>
        {rules.length > 0 ? <RuleList rules={rules} /> : <VisibleText text={reason} />}
      </Fact>
      <Fact name="Runs in">This run's container, on a working copy</Fact>
      {preview.kind === "command" && <Fact name="Time limit">{preview.timeout_seconds} s</Fact>}
      {agent_said.trim() && (
        <Fact name="Agent said">
          <ScrollBox label="What the agent said" className="approval-quote muted">
            “<VisibleText text={agent_said.trim()} />”
          </ScrollBox>
        </Fact>
      )}
    </Facts>
  );
}

function Answer({ id, position }: { id: string; position: number }) {
  const [note, setNote] = useDraft(`note:${id}`, "");
  const isArmed = useArmed(position);
  const answer = useMutation({
    mutationFn: (decision: Decision) => call("answer", { id, response: { decision, reason: note.trim() || null } }),
    onSettled: () => refresh("overview"),
  });
  const wasSettled = answer.error?.code === "settled";
  const isDisabled = !isArmed || answer.isPending || answer.isSuccess || wasSettled;
  return (
    <>
      <TextField label="Note for the agent" placeholder="Optional" spellCheck value={note} onValue={setNote} />
      <div className="approval-buttons">
        <Button variant="primary" disabled={isDisabled} onClick={() => answer.mutate("approve")}>
          Approve
        </Button>
        <Button disabled={isDisabled} onClick={() => answer.mutate("deny")}>
          Deny
        </Button>
      </div>
      {wasSettled ? (
        <p className="muted">This request was already answered.</p>
      ) : (
        <ProblemNotice problem={answer.error} />
      )}
    </>
  );
}
