import type { Approval } from "@/api/generated";
import { refresh } from "@/api/queries";
import { call } from "@/api/transport";
import { useAction } from "@/api/useAction";
import { ProblemNotice } from "@/components/Notice";
import { t } from "@/lib/text";
import { useArmed } from "@/lib/useArmed";
import { ConsentButton } from "./ConsentButton";
import { useAnswerDrafts } from "./useAnswer";

type Props = {
  calls: Approval[];
  /** Questions of other kinds are shown among them. */
  leavesOthers: boolean;
};

/**
 * It goes below the last card, so that nobody reaches it without passing every call.
 * Keep it mounted without calls too: they leave one by one, and a refusal may come after that.
 */
export function ApproveAll({ calls, leavesOthers }: Props) {
  const [answers, setAnswers] = useAnswerDrafts();
  const ids = calls.map(({ id }) => id);
  const isArmed = useArmed(ids.join(" "));
  // Someone who has begun to edit or deny a call does not want it to run as it is.
  const isContested = ids.some((id) => answers[id]?.edit || answers[id]?.isDenying);

  function markSent(id: string, isSent: boolean) {
    setAnswers((all) => (all[id] ? { ...all, [id]: { ...all[id], isSent } } : all));
  }

  const approve = useAction({
    async mutationFn(notes: { id: string; reason: string | null }[]) {
      const approved: string[] = [];
      try {
        // A refusal ends it, since the later calls may count on that one.
        for (const { id, reason } of notes) {
          markSent(id, true);
          await call("answer", { id, response: { decision: "approve", reason } }).catch(
            (refusal: unknown) => {
              markSent(id, false);
              throw refusal;
            },
          );
          approved.push(id);
        }
      } finally {
        await refresh("overview");
        for (const id of approved) setAnswers(({ [id]: _sent, ...others }) => others);
      }
    },
  });

  const problem = approve.error?.code === "settled" ? null : approve.error;
  if (calls.length === 0 && !problem) return null;
  return (
    <div className="approve-all stack-tight">
      <ProblemNotice problem={problem} />
      {calls.length > 0 && (
        <>
          <ConsentButton
            variant="primary"
            disabled={!isArmed || isContested || approve.isPending}
            onConsent={() =>
              approve.mutate(ids.map((id) => ({ id, reason: answers[id]?.note.trim() || null })))
            }
          >
            {t("Approve all {{number}}", { number: calls.length })}
          </ConsentButton>
          <p className="small muted">
            {isContested
              ? t("First finish the edit or the denial that you began.")
              : t("The calls above run in order.")}
            {leavesOthers && ` ${t("The other questions need their own answers.")}`}
          </p>
        </>
      )}
    </div>
  );
}
