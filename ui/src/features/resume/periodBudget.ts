import { exactMoney, money } from "@/lib/format";
import { t } from "@/lib/text";

type Standing = { limit: number | null; spent: number };

type Amounts = { spent: string; limit: string };

const WORDS = {
  day: {
    lifted: t("The day budget has been lifted since, so the run can go on."),
    begun: (amounts: Amounts) =>
      t("A new day has begun, and {{spent}} of {{limit}} is spent. Resume to go on.", amounts),
    raised: (amounts: Amounts) =>
      t(
        "The day budget has been raised since, and {{spent}} of {{limit}} is spent. Resume to go on.",
        amounts,
      ),
    reached: (amounts: Amounts) =>
      t(
        "The next step could go over the day budget: {{spent}} of {{limit}} is spent. Raise it, or resume tomorrow.",
        amounts,
      ),
  },
  month: {
    lifted: t("The month budget has been lifted since, so the run can go on."),
    begun: (amounts: Amounts) =>
      t("A new month has begun, and {{spent}} of {{limit}} is spent. Resume to go on.", amounts),
    raised: (amounts: Amounts) =>
      t(
        "The month budget has been raised since, and {{spent}} of {{limit}} is spent. Resume to go on.",
        amounts,
      ),
    reached: (amounts: Amounts) =>
      t(
        "The next step could go over the month budget: {{spent}} of {{limit}} is spent. Raise it, or resume next month.",
        amounts,
      ),
  },
};

/** A pause is a fact of its moment. This says how the day's or the month's budget stands now. */
export function explainPeriodBudget(
  period: "day" | "month",
  paused: { limit: number; at: Date },
  { limit, spent }: Standing,
  now: Date,
): string {
  const periodOf = (time: Date) =>
    [time.getFullYear(), time.getMonth(), period === "day" && time.getDate()].join();
  const words = WORDS[period];
  if (limit === null) return words.lifted;
  const amounts = { spent: money(spent), limit: exactMoney(limit) };
  if (spent < limit && periodOf(paused.at) !== periodOf(now)) return words.begun(amounts);
  if (spent < limit && limit > paused.limit) return words.raised(amounts);
  return words.reached(amounts);
}
