import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const TOKENS: [RegExp, string | null][] = [
  [/^\/\/.*/, "comment"],
  [/^"(?:[^"\\]|\\.)*"?/, "string"],
  [/^@\w+/, "meta"],
  [/^(?:\d+|true|false)\b/, "atom"],
  [/^permit\b/, "inserted"],
  [/^forbid\b/, "deleted"],
  [/^(?:when|unless|if|then|else|in|is|has|like)\b/, "keyword"],
  [/^\w+(?=::)/, "typeName"],
  // Whole, so that no keyword is found inside a name.
  [/^\.?\w+/, null],
];

const language = StreamLanguage.define({
  name: "cedar",
  languageData: { commentTokens: { line: "//" } },
  token(stream) {
    const found = TOKENS.find(([pattern]) => stream.match(pattern));
    if (!found) stream.next();
    return found?.[1] ?? null;
  },
});

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--muted)" },
  { tag: [tags.string, tags.atom], color: "var(--amber-text)" },
  { tag: [tags.meta, tags.typeName], color: "var(--blue-text)" },
  { tag: tags.keyword, color: "var(--blue-text)", fontWeight: "600" },
  { tag: tags.inserted, color: "var(--green-text)", fontWeight: "600" },
  { tag: tags.deleted, color: "var(--red-text)", fontWeight: "600" },
]);

export const cedar = [language, syntaxHighlighting(colours)];
