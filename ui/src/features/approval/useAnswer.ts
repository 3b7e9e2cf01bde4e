import type { Approval, Response } from "../../api/generated";
import { refresh } from "../../api/queries";
import { call } from "../../api/transport";
import { useAct } from "../../api/useAct";
import { useArmed } from "../../lib/useArmed";
import { useDraft } from "../../lib/useDraft";
import type { Begun, BegunAnswers } from "./questions";
import { holdsWork, questionsOf } from "./questions";

export type Answering = ReturnType<typeof useAnswer>;

/** Every button and key answers through `send`, so that all share one guard. */
export function useAnswer(approval: Approval, position: number, isGone: boolean) {
  const { id } = approval;
  const [answers, setAnswers] = useBegunAnswers();
  const { note = "", isDenying = false, edit, problem }: Partial<Begun> = answers[id] ?? {};
  const isArmed = useArmed(`${position} ${edit !== undefined}`);
  const answer = useAct({
    mutationFn: (response: Response) => call("answer", { id, response }),
    // Not before the question has left the list, or its card would show the unedited call again.
    onSuccess: () => (id in answers ? refresh("overview").then(dismiss) : undefined),
    onError(refusal) {
      change({ isSent: false, problem: refusal.code === "settled" ? undefined : refusal });
      return refresh("overview");
    },
  });
  const isClosed = isGone || answer.error?.code === "settled";
  const isOpen = !isClosed && !answer.isPending && !answer.isSuccess;

  function change(changed: Partial<Begun>) {
    setAnswers(({ [id]: earlier, ...others }) => {
      const begun = { approval, note: "", ...earlier, problem: undefined, ...changed };
      return isGone || holdsWork(begun) ? { ...others, [id]: begun } : others;
    });
  }

  function dismiss() {
    setAnswers(({ [id]: _dismissed, ...others }) => others);
  }

  function send(response: Omit<Response, "reason">) {
    if (!isOpen) return;
    change({ isSent: true });
    answer.mutate({ ...response, reason: note.trim() || null });
  }

  return {
    note,
    isDenying,
    edit,
    problem,
    isClosed,
    isOpen,
    /** Whether a single click or chord may answer. One that comes sooner was meant for another card. */
    isReady: isOpen && isArmed,
    change,
    dismiss,
    send,
  };
}

export const useBegunAnswers = () => useDraft<BegunAnswers>("answers", {});

export const useQuestions = (pending: Approval[]) => questionsOf(pending, useBegunAnswers()[0]);
