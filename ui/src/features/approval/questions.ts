import type { Approval, Problem } from "@/api/generated";
import type { Typed } from "@/lib/toolArguments";
import { isPlainCall } from "../sandbox/tools";

/**
 * An answer that someone has begun.
 * `edit` holds the changed arguments by name, or all of them as `json`.
 */
export type AnswerDraft = {
  approval: Approval;
  /** To the agent's own question, this is the answer. */
  note: string;
  /** Whether Enter in the note denies. A note may go with an approval too. */
  isDenying?: boolean;
  edit?: { texts: Typed; json?: string };
  /** Why the answer was refused. */
  problem?: Problem;
  isSent?: boolean;
};

/** By the approval's id. */
export type AnswerDrafts = Record<string, AnswerDraft>;

export type Question = { approval: Approval; isBegun: boolean; isGone: boolean };

export const holdsWork = (draft: AnswerDraft) =>
  Boolean(draft.note || draft.isDenying || draft.edit || draft.problem);

/** A draft is stored at every key, and the input of a step's changes is huge and never shown. */
export const forDraft = (approval: Approval): Approval =>
  approval.preview.kind === "changes" ? { ...approval, input: null } : approval;

/** Those of a run's questions that one press may approve. None unless there are several. */
export function callsToApproveTogether(questions: Question[], run: string): Approval[] {
  const calls = questions
    .filter(({ approval, isGone }) => approval.run === run && !isGone && isPlainCall(approval))
    .map(({ approval }) => approval);
  return calls.length > 1 ? calls : [];
}

/**
 * The questions that wait, and those that were settled elsewhere in mid-answer.
 * These stay until they are dismissed, or the rest of the typing would land on the next one.
 */
export function questionsOf(pending: Approval[], answers: AnswerDrafts): Question[] {
  const questions = pending.map((approval) => ({
    approval,
    isBegun: approval.id in answers,
    isGone: false,
  }));
  for (const draft of Object.values(answers)) {
    const { approval } = draft;
    if (draft.isSent || pending.some(({ id }) => id === approval.id)) continue;
    const later = questions.findIndex(
      (other) => other.approval.requested_at >= approval.requested_at,
    );
    questions.splice(later < 0 ? questions.length : later, 0, {
      approval,
      isBegun: true,
      isGone: true,
    });
  }
  return questions;
}
