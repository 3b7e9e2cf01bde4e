import type { CallVerdict, Filter, Status } from "@/api/generated";

export const STATUSES: Record<Status, string> = {
  running: "Running",
  waiting: "Needs you",
  paused: "Paused",
  done: "Done",
  failed: "Failed",
  stopped: "Stopped",
};
export const VERDICTS: Record<CallVerdict, string> = {
  allowed: "Allowed by policy",
  granted: "Allowed by a grant",
  approved: "Approved",
  edited: "Edited and approved",
  denied: "Denied by the gate",
  refused: "Denied by a person",
  undecided: "Undecided",
};
export const PERIODS = {
  today: "Today",
  yesterday: "Since yesterday",
  week: "Last 7 days",
  month: "Last 30 days",
  between: "Between dates",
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
