import { expect, test } from "vitest";
import { parseDiff } from "./diff";

test("lines are numbered from each hunk's header", () => {
  const lines = parseDiff(
    "@@ -3,2 +3,2 @@\n a\n-b\n+c\n@@ -20 +21 @@\n-d\n\\ No newline at end of file\n+e\n",
  );
  expect(lines.map((line) => [line.kind, line.oldNumber, line.newNumber])).toEqual([
    ["hunk", undefined, undefined],
    ["context", 3, 3],
    ["removed", 4, undefined],
    ["added", undefined, 4],
    ["hunk", undefined, undefined],
    ["removed", 20, undefined],
    ["remark", undefined, undefined],
    ["added", undefined, 21],
  ]);
});

test("content that looks like a header stays content", () => {
  expect(parseDiff("@@ -0,0 +1,2 @@\n+++ b/x\n+@@ -9 +9 @@\n").slice(1)).toMatchObject([
    { kind: "added", text: "++ b/x" },
    { kind: "added", text: "@@ -9 +9 @@", newNumber: 2 },
  ]);
});

test("a carriage return does not end a line", () => {
  expect(parseDiff("+a\r-b\r\n")).toMatchObject([
    { kind: "added", text: "a\r-b", endsInReturn: true },
  ]);
});
