import { expect, test } from "vitest";
import type { FileChange } from "@/api/generated";
import { EVERYTHING, type Ticks, tick, tickAll, tickedFiles } from "./ticks";

const file = (path: string, parts: Partial<FileChange> = {}) =>
  ({
    path,
    digest: "1",
    obstacle: null,
    needs_choice: false,
    moved_to: null,
    ...parts,
  }) as FileChange;

const plain = file("plain");
const source = file("old", { moved_to: "new" });
const destination = file("new");
const risky = file("risky", { needs_choice: true, moved_to: "held" });
const held = file("held", { obstacle: { kind: "held", reason: "policy" } });
const files = [plain, source, destination, risky, held];
const ticked = (ticks: Ticks, among = files) => tickedFiles(among, ticks).map(({ path }) => path);

test("a file that needs a choice is no part of everything", () => {
  expect(ticked(EVERYTHING)).toEqual(["plain", "old", "new"]);
  const none = tickAll(tick(EVERYTHING, risky, true), files, false);
  expect(ticked(none)).toEqual([]);
  expect(ticked(tickAll(none, files, true))).toEqual(["plain", "old", "new"]);
});

test("a choice holds for the version that was seen", () => {
  const ticks = tick(EVERYTHING, risky, true);
  expect(ticked(ticks, [risky])).toEqual(["risky"]);
  expect(ticked(ticks, [{ ...risky, digest: "2" }])).toEqual([]);
  expect(ticked(tick(ticks, risky, false), [risky])).toEqual([]);
});

test.each([source, destination])("the other half of a move follows $path", (half) => {
  expect(ticked(tick(EVERYTHING, half, false))).toEqual(["plain"]);
  expect(ticked(tick(tickAll(EVERYTHING, files, false), half, true))).toEqual(["old", "new"]);
});

test("a conflict may go on a branch, and a held file may not", () => {
  const both = [file("torn", { obstacle: { kind: "conflict", reason: "changed" } }), held];
  expect(ticked(EVERYTHING, both)).toEqual([]);
  expect(tickedFiles(both, EVERYTHING, true)).toEqual([both[0]]);
  expect(tickedFiles(both, tickAll(EVERYTHING, both, false), true)).toEqual([]);
});
