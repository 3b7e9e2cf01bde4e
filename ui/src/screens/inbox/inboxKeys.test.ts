import { expect, test } from "vitest";
import { type Focus, inboxAction } from "./inboxKeys";

const PLAIN = {
  keyCode: 0,
  repeat: false,
  shiftKey: false,
  ctrlKey: false,
  metaKey: false,
  altKey: false,
  isComposing: false,
};
const CHORD = { ...PLAIN, key: "Enter", ctrlKey: true };
const PLACES: Focus[] = ["text", "choice", "deny", "card", "elsewhere"];

test("letters move or open a field, in the card too", () => {
  const actions = (focus: Focus) =>
    ["j", "k", "d", "e", "ArrowDown"].map((key) => inboxAction({ ...PLAIN, key }, focus));
  expect(actions("elsewhere")).toEqual(["next", "previous", "deny", "edit", "next"]);
  expect(actions("card")).toEqual(["next", "previous", "deny", "edit", undefined]);
  expect([...actions("text"), ...actions("choice")].filter(Boolean)).toEqual([]);
});

test.each(PLACES)("no key of prose approves with the focus on %s", (focus) => {
  const printable = Array.from({ length: 95 }, (_, place) => String.fromCharCode(32 + place));
  const held = [{}, { shiftKey: true }, { ctrlKey: true, altKey: true }];
  const actions = [...printable, "Enter", "Tab", "Backspace"].flatMap((key) =>
    held.map((modifiers) => inboxAction({ ...PLAIN, ...modifiers, key }, focus)),
  );
  expect(actions).not.toContain("approve");
  expect(actions).not.toContain("grant");
});

test("the chord approves, except from a note or from Deny", () => {
  expect(PLACES.map((focus) => inboxAction(CHORD, focus))).toEqual([
    undefined,
    "approve",
    undefined,
    "approve",
    "approve",
  ]);
  expect(inboxAction({ ...CHORD, shiftKey: true }, "card")).toBe("grant");
});

test.each([{ repeat: true }, { isComposing: true }, { keyCode: 229 }])(
  "the chord approves nothing with %o",
  (flag) => {
    expect(inboxAction({ ...CHORD, ...flag }, "elsewhere")).toBeUndefined();
  },
);
