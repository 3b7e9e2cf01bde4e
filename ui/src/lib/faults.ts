import { seemsSecret } from "./secrets";
import { t } from "./text";

// Each says what a field needs, or nothing if its text will do.
// Whether it may be empty is the field's business.

const HOST =
  /^(?=.{1,253}$)[a-z\d_](?:[a-z\d_-]*[a-z\d_])?(?:\.[a-z\d_](?:[a-z\d_-]*[a-z\d_])?)*\.?$/i;

const isIpv4 = (text: string) =>
  /^\d{1,3}(\.\d{1,3}){3}$/.test(text) && text.split(".").every((part) => Number(part) < 256);
const isIpv6 = (text: string) =>
  /^[\da-f:.]+$/i.test(text) && parseUrl(`http://[${text}]`) !== undefined;
const isHost = (text: string) =>
  /^[\d.]+$/.test(text) ? isIpv4(text) : HOST.test(text) || isIpv6(text);

function parseUrl(text: string): URL | undefined {
  try {
    return new URL(text);
  } catch {
    return undefined;
  }
}

export function addressFault(typed: string): string | undefined {
  const text = typed.trim();
  if (text === "" || (/^https?:\/\/[^\s/]\S*$/i.test(text) && parseUrl(text))) return undefined;
  return t("Give a whole address, starting with https:// or http://.");
}

export function variableFault(typed: string): string | undefined {
  const text = typed.trim();
  const isName = /^[a-z_]\w*$/i.test(text) && !seemsSecret(text) && !/^[\da-f]{24,}$/i.test(text);
  return text === "" || isName
    ? undefined
    : t("Give the variable's name, such as MY_KEY, and not the key itself.");
}

export function amountFault(typed: string): string | undefined {
  // The engine has the last word, on commas for one.
  const bare = typed.replace(/usd|\$/gi, "").trim();
  return /^(\d[\d,]*\.?\d*|[.,]\d+)?$/.test(bare)
    ? undefined
    : t("Give an amount in dollars, such as 2.50.");
}

export function hostsFault(hosts: string[]): string | undefined {
  const wrong = hosts.find((host) => !isHost(host));
  return (
    wrong &&
    t("“{{text}}” is not a host. Give its name alone, such as example.com.", { text: wrong })
  );
}

export function privateAddressesFault(entries: string[]): string | undefined {
  const wrong = entries.find((entry) => !isRange(entry) && !isHost(withoutPort(entry)));
  return (
    wrong &&
    t("“{{text}}” is not a name, an address or a range such as 10.0.0.0/8.", { text: wrong })
  );
}

function isRange(text: string): boolean {
  const [, address = "", bits] = /^(.+)\/(\d{1,3})$/.exec(text) ?? [];
  return isIpv4(address) ? Number(bits) <= 32 : isIpv6(address) && Number(bits) <= 128;
}

function withoutPort(text: string): string {
  const [, bracketed, plain, port = "0"] = /^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(text) ?? [];
  return Number(port) < 65_536 ? (bracketed ?? plain ?? text) : text;
}

/** Names are shown with a capital, and some file systems ignore case, so case tells none apart. */
export function policyNameFault(typed: string, taken: string[]): string | undefined {
  const name = typed.trim().toLowerCase();
  if (!/^[\p{L}\p{N}_ -]*$/u.test(name)) return t("Use letters, digits, spaces, - and _.");
  return taken.some((other) => other.toLowerCase() === name)
    ? t("Another policy has this name.")
    : undefined;
}
