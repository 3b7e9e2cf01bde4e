import type { CallVerdict, Filter, Status } from "@/api/generated";
import { t } from "@/lib/text";

export const STATUSES: Record<Status, string> = {
  running: t("Running"),
  waiting: t("Needs you"),
  paused: t("Paused"),
  done: t("Done"),
  failed: t("Failed"),
  stopped: t("Stopped"),
};
export const VERDICTS: Record<CallVerdict, string> = {
  allowed: t("Allowed by policy"),
  granted: t("Allowed by a grant"),
  approved: t("Approved"),
  edited: t("Edited and approved"),
  denied: t("Denied by the gate"),
  refused: t("Denied by a person"),
  undecided: t("Undecided"),
};
export const PERIODS = {
  today: t("Today"),
  yesterday: t("Since yesterday"),
  week: t("Last 7 days"),
  month: t("Last 30 days"),
  between: t("Between dates"),
};
const DAYS_BACK = { today: 0, yesterday: 1, week: 6, month: 29 };

/** The filter as it is chosen. The days are YYYY-MM-DD in local time, and both count. */
export type FilterFields = Omit<Filter, "text" | "from" | "until"> & {
  period?: keyof typeof PERIODS;
  firstDay?: string;
  lastDay?: string;
};

export function toFilter(
  { period, firstDay, lastDay, ...rest }: FilterFields,
  text: string,
  today = new Date(),
): Filter {
  const filter = { ...rest, text: text.trim() || undefined };
  if (!period) return filter;
  if (period !== "between") return { ...filter, from: midnight(today, -DAYS_BACK[period]) };
  return {
    ...filter,
    from: midnight(new Date(`${firstDay}T12:00`), 0),
    until: midnight(new Date(`${lastDay}T12:00`), 1),
  };
}

export const isFiltered = (filter: Filter | FilterFields) => Object.values(filter).some(Boolean);

function midnight(day: Date, daysLater: number): string | undefined {
  const year = day.getFullYear();
  // A date field holds years such as 0002 while one is typed.
  return year >= 1970 && year < 9999
    ? new Date(year, day.getMonth(), day.getDate() + daysLater).toISOString()
    : undefined;
}
