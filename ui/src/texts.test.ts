// Holds the source and the Korean catalogue to each other.

import ts from "typescript";
import { expect, test } from "vitest";
import { SANDBOX_KINDS } from "./api/generated";
import { engine, texts } from "./locales/ko";

/** Which argument of each function is the key. */
const KEY_PLACES = new Map([
  ["t", 0],
  ["rich", 0],
  ["plural", 2],
  ["richPlural", 2],
]);
const TEXT_PROPERTY =
  /^(aria-(label|valuetext|description)|action|alt|consequence|description|explanation|fault|heading|hint|label|lead|legend|noun|placeholder|subject|text|title|verb|words)$/;
const SENTENCE = /^[A-Z][a-z]+,? [a-z]|[a-z]{2} [a-z]+ [a-z]{2}/;
/** Names of products, and examples of what to type. */
const SAME_IN_EVERY_LANGUAGE = new Set([
  "Amazon Bedrock",
  "Anthropic",
  "CPU",
  "Gemini",
  "Ollama",
  "OpenAI",
  "OpenRouter",
  "Paddock",
  "Slack",
  "llama.cpp",
  "vLLM",
  "mcpServers JSON",
  "/srv/project",
  "~/code/project",
  "my-policy",
  "packages.example.com",
  "us-east-1",
  "xapp-…",
  "xoxb-…",
  '{"mcpServers": {"name": {"command": "…", "args": []}}}',
  // A title of the engine's, which is compared.
  "Apply undone",
  // The first line of a new policy file, which is stored.
  "// My own rules.",
]);

const sources = import.meta.glob<string>(
  ["./**/*.{ts,tsx}", "!**/*.test.ts", "!./api/generated.ts"],
  { query: "?raw", import: "default", eager: true },
);
const catalogues = import.meta.glob<Record<string, string>>(
  ["./locales/ko/*.json", "!**/engine.json"],
  { import: "default", eager: true },
);

function nodesOf(file: string, text: string): ts.Node[] {
  const found: ts.Node[] = [];
  function visit(node: ts.Node) {
    found.push(node);
    ts.forEachChild(node, visit);
  }
  visit(ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true));
  return found;
}

const nodes = Object.entries(sources).flatMap(([file, text]) => nodesOf(file, text));
const literal = (node?: ts.Node) => (node && ts.isStringLiteralLike(node) ? node.text : undefined);
const isTranslation = (node: ts.Node): node is ts.CallExpression =>
  ts.isCallExpression(node) && KEY_PLACES.has(node.expression.getText());
const slotsOf = (text: string) => (text.match(/\{\{\w+\}\}|<\/?\w+>/g) ?? []).sort();

const uses = nodes.filter(isTranslation).map((call) => {
  const place = KEY_PLACES.get(call.expression.getText()) ?? 0;
  const text = literal(call.arguments[place]) ?? `not a literal: ${call.getText()}`;
  const values = call.arguments[place + 1];
  const context = /\bcontext: "(\w+)"/.exec(values?.getText() ?? "")?.[1];
  return { text, key: context ? `${text}_${context}` : text, values, isPlural: place > 0 };
});

/** Whether the value goes on screen: as a child of an element, or under a name such as `label`. */
function isShown({ parent }: ts.Node): boolean {
  if (ts.isJsxElement(parent)) return parent.openingElement.tagName.getText() !== "code";
  if (ts.isJsxFragment(parent)) return true;
  if (ts.isPropertyAssignment(parent))
    return /^(description|heading|hint|label|title|words)$/.test(parent.name.getText());
  if (ts.isJsxAttribute(parent)) {
    const name = parent.name.getText();
    const tag = parent.parent.parent.tagName.getText();
    return TEXT_PROPERTY.test(name) || (name === "name" && tag === "Fact");
  }
  if (ts.isBinaryExpression(parent))
    return /^(\+|\?\?|&&|\|\|)$/.test(parent.operatorToken.getText()) && isShown(parent);
  const passesOn = [ts.isJsxExpression, ts.isConditionalExpression, ts.isParenthesizedExpression];
  return passesOn.some((is) => is(parent)) && isShown(parent);
}

function wordsOf(node: ts.Node): string {
  if (ts.isJsxText(node)) return node.text.trim();
  if (!ts.isTemplateExpression(node)) return literal(node) ?? "";
  return [node.head, ...node.templateSpans.map((span) => span.literal)]
    .map(({ text }) => text)
    .join("_");
}

function untranslated(among: ts.Node[]): string[] {
  return among.flatMap((node) => {
    const words = wordsOf(node);
    if (!/[a-z]{2}/i.test(words) || /^https?:/.test(words)) return [];
    if (SAME_IN_EVERY_LANGUAGE.has(words) || isTranslation(node.parent)) return [];
    const isClassName =
      ts.isJsxAttribute(node.parent) && node.parent.name.getText() === "className";
    return isShown(node) || (SENTENCE.test(words) && !isClassName) ? [words] : [];
  });
}

test("every text in the source has a Korean entry", () => {
  expect(uses.map(({ key }) => key).filter((key) => !Object.hasOwn(texts, key))).toEqual([]);
});

test("no entry is unused, or in two files", () => {
  const unseen = new Set(uses.map(({ key }) => key));
  const keys = Object.values(catalogues).flatMap(Object.keys);
  expect(keys.filter((key) => !unseen.delete(key))).toEqual([]);
});

test("both languages have the same placeholders and tags", () => {
  const entries = [...Object.entries(texts), ...Object.entries(engine)];
  const differing = entries.filter(
    ([key, korean]) => !korean || slotsOf(key).join() !== slotsOf(korean).join(),
  );
  expect(differing).toEqual([]);
});

test("every placeholder and tag is given a value", () => {
  const lacking = uses.filter(({ text, values, isPlural }) => {
    if (values && !ts.isObjectLiteralExpression(values)) return false;
    const given = values?.properties.map(({ name }) => name?.getText()) ?? [];
    if (isPlural) given.push("count");
    return slotsOf(text).some((slot) => !given.includes(slot.replace(/\W/g, "")));
  });
  expect(lacking.map(({ text }) => text)).toEqual([]);
});

test("every kind of sandbox is described in Korean", () => {
  const phrases = SANDBOX_KINDS.flatMap(({ noun, description, reach, fields }) => [
    noun,
    description,
    reach,
    ...fields.flatMap(({ label, hint }) => [label, hint]),
  ]);
  expect(phrases.filter((phrase) => !Object.hasOwn(engine, phrase))).toEqual([]);
});

test("no text is left untranslated", () => {
  expect(untranslated(nodes)).toEqual([]);
});

test("an untranslated text would be found", () => {
  const source = `<p className="a b c" title="One">Two {t("Three")} {isOn ? "Four" : null}</p>`;
  expect(untranslated(nodesOf("sample.tsx", source))).toEqual(["One", "Two", "Four"]);
});
