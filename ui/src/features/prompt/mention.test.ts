import { expect, test } from "vitest";
import { completion, mentionAt } from "./mention";

/** `|` is the caret. */
const find = (marked: string) => mentionAt(marked.replace("|", ""), marked.indexOf("|"));

function complete(marked: string, path: string) {
  const text = marked.replace("|", "");
  const mention = find(marked);
  if (!mention) throw new Error("no mention");
  const edit = completion(text, mention, path);
  return `${text.slice(0, edit.start)}${edit.text}|${text.slice(edit.end)}`;
}

test("a mention runs from an @ at the start of a word to the caret", () => {
  expect(find("@|")).toEqual({ start: 0, typed: "" });
  expect(find("see\n(@src/ä| too")).toEqual({ start: 5, typed: "src/ä" });
  expect(find("@types/@no|")).toEqual({ start: 0, typed: "types/@no" });
  expect(find(`${"x".repeat(1000)} @a|`)).toEqual({ start: 1001, typed: "a" });
});

test.each(["me@exam|", "@done |", "|@a", '@"a b"|'])("%s is no mention", (marked) => {
  expect(find(marked)).toBeUndefined();
});

test("a file ends the mention with one space, and a folder leaves it open", () => {
  expect(complete("fix @ap|", "src/app.py")).toBe("fix @src/app.py |");
  expect(complete("fix @ap| now", "src/app.py")).toBe("fix @src/app.py |now");
  expect(complete("fix @s| now", "src/")).toBe("fix @src/| now");
});

test("a path with spaces is quoted", () => {
  expect(complete("@my|", "my notes.md")).toBe('@"my notes.md" |');
});
