import type { Approval, Problem } from "@/api/generated";
import type { Typed } from "@/lib/toolArguments";

/**
 * An answer that someone has begun.
 * `edit` holds the changed arguments by name, or all of them as `json`.
 */
export type AnswerDraft = {
  approval: Approval;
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
