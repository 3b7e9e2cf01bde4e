import { expect, test } from "vitest";
import { visible, visiblePieces } from "./hiddenCharacters";

test.each(["001B", "000D", "00A0", "200B", "202E", "2028", "3164", "E0041"])(
  "U+%s is spelled out",
  (code) => {
    expect(visible(`a${String.fromCodePoint(Number.parseInt(code, 16))}b`)).toBe(`a<U+${code}>b`);
  },
);

test("ordinary text in any script is left alone", () => {
  const text = "echo 테스트\t日本語 é 🙂\n";
  expect(visible(text)).toBe(text);
});

test("a real escape is told from text that looks like one", () => {
  expect(
    visiblePieces("<U+202E>\u202e\u200b!").map(({ text, isEscape }) => [text, isEscape]),
  ).toEqual([
    ["<U+202E>", false],
    ["<U+202E><U+200B>", true],
    ["!", false],
  ]);
});
