import { exactMoney, money } from "@/lib/format";

type Standing = { limit: number | null; spent: number };

/** A pause is a fact of its moment. This says how the day's or the month's budget stands now. */
export function explainPeriodBudget(
  period: "day" | "month",
  paused: { limit: number; at: Date },
  { limit, spent }: Standing,
  now: Date,
): string {
  const periodOf = (time: Date) =>
    [time.getFullYear(), time.getMonth(), period === "day" && time.getDate()].join();
  if (limit === null) return `The ${period} budget has been lifted since, so the run can go on.`;
  const standing = `${money(spent)} of ${exactMoney(limit)} is spent`;
  if (spent < limit && periodOf(paused.at) !== periodOf(now))
    return `A new ${period} has begun, and ${standing}. Resume to go on.`;
  if (spent < limit && limit > paused.limit)
    return `The ${period} budget has been raised since, and ${standing}. Resume to go on.`;
  const later = period === "day" ? "tomorrow" : "next month";
  const advice = `Raise it, or resume ${later}.`;
  return `The next step could go over the ${period} budget: ${standing}. ${advice}`;
}
