import { expect, test } from "vitest";
import type { FileChange } from "@/api/generated";
import { chooseHunk, isDivisible, toReviewed } from "./hunks";
import { contentOf } from "./version";

const file = { path: "a", digest: "1", change: "modified", moved_to: null } as FileChange;
const part = { leftOut: [1], total: 3 };

test("a hunk leaves a ticked file, and comes back", () => {
  const without = chooseHunk({ isTicked: true }, 1, false, 3);
  expect(without).toEqual({ isTicked: true, part });
  expect(chooseHunk(without, 1, true, 3)).toEqual({ isTicked: true });
});

test("a hunk of an unticked file is chosen alone, and takes the tick with it", () => {
  const alone = chooseHunk({ isTicked: false }, 2, true, 3);
  expect(alone).toEqual({ isTicked: true, part: { leftOut: [0, 1], total: 3 } });
  expect(chooseHunk(alone, 2, false, 3)).toEqual({ isTicked: false });
});

test("a choice holds for the content that was seen", () => {
  const parts = { [contentOf(file)]: part };
  expect(toReviewed(file, parts)).toEqual({ path: "a", digest: "1", hunks: [0, 2] });
  expect(toReviewed({ ...file, digest: "1-chosen" }, parts).hunks).toEqual([0, 2]);
  expect(toReviewed({ ...file, digest: "2" }, parts)).toEqual({ path: "a", digest: "2" });
  expect(toReviewed({ ...file, path: "b" }, parts)).toEqual({ path: "b", digest: "1" });
});

test("new files and the halves of a move go whole", () => {
  expect(isDivisible(file, new Set())).toBe(true);
  expect(isDivisible({ ...file, change: "added" }, new Set())).toBe(false);
  expect(isDivisible({ ...file, moved_to: "b" }, new Set())).toBe(false);
  expect(isDivisible(file, new Set(["a"]))).toBe(false);
});
