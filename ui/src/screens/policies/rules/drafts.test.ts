import { expect, test } from "vitest";
import { afterSave } from "./drafts";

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
