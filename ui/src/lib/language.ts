export type Language = "en" | "ko";

/** Only the first choice counts: any other language gets English, also with Korean behind it. */
export function chooseLanguage(preferred: readonly string[]): Language {
  return /^ko($|[-_.@])/i.test(preferred[0] ?? "") ? "ko" : "en";
}
