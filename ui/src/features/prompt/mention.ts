/** An `@` at `start`, and what stands between it and the caret. */
export type Mention = { start: number; typed: string };

const LONGEST = 300;
// Only at the start of a word, so that an address such as me@example.com is left alone.
const BEFORE_CARET = /(?:^|[\s([])@([^\s"]*)$/;

export function mentionAt(text: string, caret: number): Mention | undefined {
  const typed = BEFORE_CARET.exec(text.slice(Math.max(0, caret - LONGEST), caret))?.[1];
  return typed === undefined ? undefined : { start: caret - typed.length - 1, typed };
}

/** What takes the mention's place. A folder is left open, so that its files are offered next. */
export function completion(text: string, { start, typed }: Mention, path: string) {
  const caret = start + 1 + typed.length;
  const needsQuotes = /[\s"]/.test(path);
  const isOpen = path.endsWith("/") && !needsQuotes;
  const end = !isOpen && text[caret] === " " ? caret + 1 : caret;
  return { start, end, text: `@${needsQuotes ? JSON.stringify(path) : path}${isOpen ? "" : " "}` };
}
