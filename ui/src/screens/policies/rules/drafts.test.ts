import { expect, test } from "vitest";
import { afterMove, afterSave } from "./drafts";

const typed = (name: string, text: string) => [{ name, draft: { text, base: "old" } }];

test("a draft that was saved whole is over", () => {
  expect(afterSave(typed("mine", "new"), "mine", "mine", "new")).toEqual([{ name: "mine" }]);
});

test("keys typed during a save follow the text to its new name", () => {
  expect(afterSave(typed("strict", "new and more"), "strict", "mine", "new")).toEqual([
    { name: "strict" },
    { name: "mine", draft: { text: "new and more", base: "new" } },
  ]);
});

test("a draft follows its file's new name, and goes with the file", () => {
  const other = typed("other", "kept");
  const work = [...typed("mine", "new"), ...other];
  expect(afterMove(work, "mine", "ours")).toEqual([...other, ...typed("ours", "new")]);
  expect(afterMove(work, "mine", null)).toEqual(other);
});
