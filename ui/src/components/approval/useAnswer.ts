import { useMutation } from "@tanstack/react-query";
import type { Response } from "../../api/generated";
import { refresh } from "../../api/queries";
import { call } from "../../api/transport";
import { useArmed } from "../../lib/useArmed";
import { useDraft } from "../../lib/useDraft";

export type Answering = ReturnType<typeof useAnswer>;

/** Every button and key answers through `send`, so that all share one guard. */
export function useAnswer(id: string, layout: string) {
  const [note, setNote] = useDraft(`note:${id}`, "");
  const isArmed = useArmed(layout);
  const answer = useMutation({
    mutationFn: (response: Response) => call("answer", { id, response }),
    // An answer that is taken brings an update of its own.
    onError: () => refresh("overview"),
  });
  const wasSettled = answer.error?.code === "settled";
  const isReady = isArmed && !answer.isPending && !answer.isSuccess && !wasSettled;

  function send(response: Omit<Response, "reason">) {
    if (isReady) answer.mutate({ ...response, reason: note.trim() || null });
  }

  return { note, setNote, isReady, wasSettled, problem: answer.error, send };
}
