import { grouped, withCommas } from "./digits";
import { language, t } from "./text";

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const LOCALES = { en: "en-US", ko: "ko-KR" };

/** With two decimals, and more only where they are not zero. */
const dollars = (usd: number, mostDecimals: number) =>
  `$${withCommas(usd.toFixed(mostDecimals).replace(/(\.\d\d\d*?)0+$/, "$1"))}`;

function dates(options: Intl.DateTimeFormatOptions): (time: string) => string {
  let format: Intl.DateTimeFormat | undefined;
  return (time) => {
    format ??= new Intl.DateTimeFormat(LOCALES[language], options);
    return format.format(new Date(time));
  };
}
const date = dates({ dateStyle: "medium" });
const monthAndDay = dates({ month: "short", day: "numeric" });

/** A cost, rounded for reading. One that is not zero never looks like zero. */
export function money(usd: number): string {
  if (usd > 0 && usd < 0.001) return "<$0.001";
  return usd > 0 && usd < 0.9995 ? dollars(usd, 3).padEnd(6, "0") : dollars(usd, 2);
}

/**
 * A run's cost, marked if part of it is an estimate. "Less than" is vague enough without the mark.
 */
export function runCost(run: { cost_usd: number; estimated_usd: number }): string {
  const cost = money(run.cost_usd);
  return run.estimated_usd > 0 && cost.startsWith("$") ? `≈${cost}` : cost;
}

/** A limit or a price, as it was set. */
export const exactMoney = (usd: number) => dollars(usd, 6);

/**
 * A round total that leaves room to go on: at least twice the old one,
 * and well above what is needed.
 */
export function suggestBudget(neededUsd: number, currentUsd: number): string {
  const least = Math.max(neededUsd * 1.5, currentUsd * 2, 0.1);
  const magnitude = 10 ** Math.floor(Math.log10(least));
  const factor = [1, 2, 5].find((candidate) => candidate * magnitude >= least) ?? 10;
  return (factor * magnitude).toFixed(2);
}

export function duration(ms: number): string {
  if (ms < SECOND) return t("{{milliseconds}} ms", { milliseconds: Math.max(0, Math.round(ms)) });
  return ms < 10 * SECOND
    ? t("{{seconds}} s", { seconds: (ms / SECOND).toFixed(1) })
    : roughDuration(ms);
}

/** For a time that is still counting. */
export function roughDuration(ms: number): string {
  if (ms < MINUTE) return t("{{seconds}} s", { seconds: Math.max(0, Math.floor(ms / SECOND)) });
  if (ms < HOUR) return t("{{minutes}} min", { minutes: Math.floor(ms / MINUTE) });
  return t("{{hours}} h", { hours: Math.floor(ms / HOUR) });
}

/** 0:07, 12:03, 1:02:03 */
export function clock(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / SECOND));
  const minutes = Math.floor(seconds / 60);
  const pad = (part: number) => String(part % 60).padStart(2, "0");
  return minutes < 60
    ? `${minutes}:${pad(seconds)}`
    : `${Math.floor(minutes / 60)}:${pad(minutes)}:${pad(seconds)}`;
}

export function bytes(size: number): string {
  const mebibytes = size / 2 ** 20;
  return mebibytes < 1024
    ? `${Math.round(mebibytes)} MiB`
    : `${Number((mebibytes / 1024).toFixed(1))} GiB`;
}

export function ago(timestamp: string, now: number): string {
  const age = now - Date.parse(timestamp);
  if (age < MINUTE) return t("just now");
  return age < 24 * HOUR ? t("{{time}} ago", { time: roughDuration(age) }) : date(timestamp);
}

export const dateTime = dates({ dateStyle: "medium", timeStyle: "short" });
/** From YYYY-MM-DD. */
export const shortDay = (day: string) => monthAndDay(`${day}T12:00`);
export { grouped };
export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
export const baseName = (path: string) => path.split("/").findLast(Boolean) ?? path;
export const endpoint = ({ host, port }: { host: string; port: number }) => `${host}:${port}`;
export const prettyJson = (value: unknown) => JSON.stringify(value, null, 2);

export function tildePath(path: string, home: string | null): string {
  return home && (path === home || path.startsWith(`${home}/`))
    ? `~${path.slice(home.length)}`
    : path;
}

/** Folders differ at their ends, so a long path loses its start. */
export function shortPath(path: string, most = 40): string {
  const characters = Array.from(path);
  if (characters.length <= most) return path;
  const end = characters.slice(1 - most).join("");
  return `…${end.slice(Math.max(0, end.indexOf("/")))}`;
}

const PRESET_NAMES = new Map([
  ["strict", t("Strict")],
  ["balanced", t("Balanced")],
  ["contained", t("Contained")],
  ["autonomous", t("Autonomous")],
]);

export const isPresetPolicy = (policy: string) => PRESET_NAMES.has(policy);

/** A preset's name with a capital, or a policy file's name. */
export function policyName(policy: string): string {
  return policy.includes("/")
    ? baseName(policy)
    : (PRESET_NAMES.get(policy) ?? capitalized(policy));
}
