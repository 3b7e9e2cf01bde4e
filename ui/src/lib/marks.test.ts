import { expect, test } from "vitest";
import { markedStretches } from "./marks";

const show = (text: string, ...marks: [number, number][]) =>
  markedStretches(
    text,
    marks.map(([from, to]) => ({ from, to })),
  )
    .map((stretch) => (stretch.isMarked ? `[${stretch.text}]` : stretch.text))
    .join("");

test("marks count code points", () => {
  expect(show("echo 😀; rm x", [8, 12])).toBe("echo 😀; [rm x]");
});

test("marks that nest, overlap or touch become one, in any order", () => {
  expect(show("abcdefgh", [2, 3], [1, 5])).toBe("a[bcde]fgh");
  expect(show("abcdefgh", [3, 6], [1, 4], [6, 7])).toBe("a[bcdefg]h");
  expect(show("abcdefgh", [6, 8], [0, 1])).toBe("[a]bcdef[gh]");
});

test("no mark loses or repeats text", () => {
  expect(show("abc")).toBe("abc");
  expect(show("abc", [1, 1], [2, 0], [7, 9])).toBe("abc");
  expect(show("abc", [2, 99])).toBe("ab[c]");
});
