import type { Approval } from "@/api/generated";

const CALL = { badge: "Needs approval", approve: "Approve", deny: "Deny", denied: "denied" };
const CHANGES = { ...CALL, approve: "Keep", deny: "Take back", denied: "taken back" };
const QUESTION = { badge: "Needs an answer", approve: "Answer", deny: "Skip", denied: "skipped" };

/** What the two decisions are called for this kind of question. */
export function wordingOf({ preview }: Approval) {
  if (preview.kind === "changes") return CHANGES;
  return preview.kind === "question" ? QUESTION : CALL;
}
