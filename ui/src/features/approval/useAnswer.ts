import type { Approval, Response } from "@/api/generated";
import { refresh } from "@/api/queries";
import { call } from "@/api/transport";
import { useAction } from "@/api/useAction";
import { useArmed } from "@/lib/useArmed";
import { useDraft } from "@/lib/useDraft";
import { type AnswerDraft, type AnswerDrafts, forDraft, holdsWork, questionsOf } from "./questions";

export type Answering = ReturnType<typeof useAnswer>;

/** Every button and key answers through `send`, so that all share one guard. */
export function useAnswer(approval: Approval, position: number, isGone: boolean) {
  const { id } = approval;
  const [answers, setAnswers] = useAnswerDrafts();
  const { note = "", isDenying = false, edit, problem }: Partial<AnswerDraft> = answers[id] ?? {};
  const isArmed = useArmed(`${position} ${edit !== undefined}`);
  const answer = useAction({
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

  function change(changed: Partial<AnswerDraft>) {
    setAnswers(({ [id]: earlier, ...others }) => {
      const draft = {
        approval: forDraft(approval),
        note: "",
        ...earlier,
        problem: undefined,
        ...changed,
      };
      return isGone || holdsWork(draft) ? { ...others, [id]: draft } : others;
    });
  }

  function dismiss() {
    setAnswers(({ [id]: _dismissed, ...others }) => others);
  }

  /** The note is the reason, unless the response has its own. */
  function send(response: Pick<Response, "decision"> & Partial<Response>) {
    if (!isOpen) return;
    change({ isSent: true });
    answer.mutate({ reason: note.trim() || null, ...response });
  }

  return {
    note,
    isDenying,
    edit,
    problem,
    isClosed,
    isOpen,
    /**
     * Whether a single click or chord may answer. One that comes sooner was meant for another card.
     */
    isReady: isOpen && isArmed,
    change,
    dismiss,
    send,
  };
}

export const useAnswerDrafts = () => useDraft<AnswerDrafts>("answers", {});

export const useQuestions = (pending: Approval[]) => questionsOf(pending, useAnswerDrafts()[0]);
