import type { Approval } from "@/api/generated";
import { t } from "@/lib/text";

const CALL = {
  badge: t("Needs approval"),
  approve: t("Approve"),
  deny: t("Deny"),
  timesOut: (time: string) => t("denied in {{time}}", { time }),
};
const CHANGES = {
  ...CALL,
  approve: t("Keep"),
  deny: t("Take back"),
  timesOut: (time: string) => t("taken back in {{time}}", { time }),
};
const QUESTION = {
  badge: t("Needs an answer"),
  approve: t("Answer"),
  deny: t("Skip"),
  timesOut: (time: string) => t("skipped in {{time}}", { time }),
};

/** What the two decisions are called for this kind of question. */
export function wordingOf({ preview }: Approval) {
  if (preview.kind === "changes") return CHANGES;
  return preview.kind === "question" ? QUESTION : CALL;
}
