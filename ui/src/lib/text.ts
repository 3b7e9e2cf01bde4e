// The window's texts in the user's language. The English text is the key.

import { createInstance, type TOptions } from "i18next";
import { grouped } from "./digits";
import { chooseLanguage, type Language } from "./language";

/** `context` tells apart two meanings of one English text. The rest fill its placeholders. */
type Values = Record<string, string | number> & { context?: string };

export let language: Language = "en";
export let enginePhrases: string[] = [];

const i18next = createInstance();
void i18next.init({
  lng: language,
  fallbackLng: false,
  resources: {},
  initAsync: false,
  // Keys are sentences, with full stops and colons.
  keySeparator: false,
  nsSeparator: false,
  // React escapes what it draws.
  interpolation: { escapeValue: false, skipOnVariables: true },
});

/** Call it before any module with texts is evaluated. Without its catalogue, Korean is English. */
export async function loadLanguage(preferred: readonly string[]): Promise<Language> {
  if (chooseLanguage(preferred) === "en") return language;
  const korean = await import("@/locales/ko").catch(() => undefined);
  if (!korean) return language;
  i18next.addResourceBundle("ko", "translation", korean.texts);
  i18next.addResourceBundle("ko", "engine", korean.engine);
  await i18next.changeLanguage("ko");
  enginePhrases = Object.keys(korean.engine);
  language = "ko";
  return language;
}

/** Values go in `replace`, where none can be taken for an option. */
export const translate = (key: string, options: TOptions): string =>
  i18next.t(key, { defaultValue: key, nest: false, ...options });

/** For English the form is chosen here, since i18next would start `Intl` for it. */
export const pluralOptions = (count: number, one: string, other: string): TOptions => ({
  count: language === "en" ? undefined : count,
  defaultValue: count === 1 ? one : other,
});

export function t(text: string, values: Values = {}): string {
  return translate(text, { context: values.context, replace: values });
}

/** `other` is the key. `{{count}}` gets the number, with its digits grouped. */
export function plural(count: number, one: string, other: string, values: Values = {}): string {
  const replace = { ...values, count: grouped(count) };
  return translate(other, { ...pluralOptions(count, one, other), replace });
}
