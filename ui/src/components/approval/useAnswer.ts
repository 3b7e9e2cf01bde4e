import { useMutation } from "@tanstack/react-query";
import type { Response } from "../../api/generated";
import { refresh } from "../../api/queries";
import { call } from "../../api/transport";
import { useDraft } from "../../lib/useDraft";
import { useArmed } from "./useArmed";

export type Answering = ReturnType<typeof useAnswer>;

/** Every button and key answers through `send`, so that all share one guard. */
export function useAnswer(id: string, layout: string) {
  const [note, setNote] = useDraft(`note:${id}`, "");
  const isArmed = useArmed(layout);
  const answer = useMutation({
    mutationFn: (response: Response) => call("answer", { id, response }),
    onSettled: () => refresh("overview"),
  });
  const wasSettled = answer.error?.code === "settled";
  const isReady = isArmed && !answer.isPending && !answer.isSuccess && !wasSettled;

  function send(response: Omit<Response, "reason">) {
    if (isReady) answer.mutate({ ...response, reason: note.trim() || null });
  }

  return { note, setNote, isReady, wasSettled, problem: answer.error, send };
}
