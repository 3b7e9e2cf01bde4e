import { expect, test } from "vitest";
import { parseDiff } from "@/lib/diff";
import { Drafts } from "@/lib/drafts";
import { begin, blankOn, type CommentDraft, storable, toSend, withoutSent } from "./comments";

function on(line: number, quote: string, text = "", path = "a"): CommentDraft {
  return {
    ...blankOn(path, { kind: "added", text: quote, newNumber: line }),
    text,
  } as CommentDraft;
}

test("a comment names its side, line and words", () => {
  const lines = parseDiff("@@ -4 +7 @@\n-old\n+new\n");
  expect(lines.map((line) => blankOn("a", line))).toMatchObject([
    undefined,
    { side: "old", line: 4, quote: "old" },
    { side: "new", line: 7, quote: "new" },
  ]);
  expect(on(1, "x").id).not.toBe(on(1, "y").id);
});

test("a line keeps its comment, and empty ones go", () => {
  const written = on(1, "x", "Why?");
  expect(begin([written, on(2, "y", " ")], on(1, "x"))).toEqual([written]);
  expect(begin([written], on(3, "z"))).toEqual([written, on(3, "z")]);
});

test("comments are sent in the order of reading", () => {
  const sent = toSend([on(1, "x", "3", "b"), on(10, "y", "2"), on(5, "w"), on(9, "z", "1")]);
  expect(sent.map(({ text }) => text)).toEqual(["1", "2", "3"]);
  expect(sent[0]).toEqual({ path: "a", side: "new", line: 9, quote: "z", text: "1" });
});

test("what was typed during the sending stays", () => {
  const sent = toSend([on(1, "x", "One"), on(2, "y", "Two")]);
  const reworded = on(2, "y", "Two, please");
  expect(withoutSent([on(1, "x", "One"), reworded], sent)).toEqual([reworded]);
});

test("a line that seems to hold a key costs no comment a restart", () => {
  const stored = new Map<string, string>();
  const storage = () =>
    ({
      getItem: (name: string) => stored.get(name),
      setItem: (name: string, text: string) => stored.set(name, text),
      removeItem: (name: string) => stored.delete(name),
    }) as unknown as Storage;
  const plain = on(1, "x", "Why?");
  const quoting = on(2, 'password = "hunter2hunter2"', "Read it from a file");
  const telling = on(3, "y", "Use token=abcdefgh1234");
  new Drafts(storage).set("comments", storable([plain, quoting, telling]));
  expect(new Drafts(storage).get("comments")).toEqual([plain, { ...quoting, quote: "" }]);
});
