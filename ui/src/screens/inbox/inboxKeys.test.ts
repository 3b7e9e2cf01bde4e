import { expect, test } from "vitest";
import { inboxAction } from "./inboxKeys";

const PLAIN = { repeat: false, ctrlKey: false, metaKey: false, altKey: false, isComposing: false };

test("letters and arrows act, and Enter does not", () => {
  const actions = ["j", "ArrowDown", "k", "ArrowUp", "a", "d", "e", "Enter"].map((key) =>
    inboxAction({ ...PLAIN, key, keyCode: 0 }),
  );
  expect(actions).toEqual([
    "next",
    "next",
    "previous",
    "previous",
    "approve",
    "deny",
    "edit",
    undefined,
  ]);
});

test.each(Object.keys(PLAIN))("nothing is approved with %s", (flag) => {
  expect(inboxAction({ ...PLAIN, key: "a", keyCode: 65, [flag]: true })).toBeUndefined();
});

test("a letter that an input method took approves nothing", () => {
  expect(inboxAction({ ...PLAIN, key: "a", keyCode: 229 })).toBeUndefined();
});
