import { expect, test } from "vitest";
import { goesBack, sendsMessage, submitsForm } from "./keys";

const enter = {
  key: "Enter",
  keyCode: 13,
  isComposing: false,
  shiftKey: false,
  ctrlKey: false,
  metaKey: false,
};

test("Enter sends, and Shift+Enter does not", () => {
  expect(sendsMessage(enter)).toBe(true);
  expect(sendsMessage({ ...enter, shiftKey: true })).toBe(false);
});

test("the Enter that confirms an input method's candidate never sends", () => {
  expect(sendsMessage({ ...enter, isComposing: true })).toBe(false);
  expect(sendsMessage({ ...enter, keyCode: 229 })).toBe(false);
});

test("a form needs Ctrl or Cmd", () => {
  expect(
    [enter, { ...enter, ctrlKey: true }, { ...enter, metaKey: true }].map(submitsForm),
  ).toEqual([false, true, true]);
});

test("the Escape that cancels a composition does not go back", () => {
  expect(goesBack({ ...enter, key: "Escape", keyCode: 27 })).toBe(true);
  expect(goesBack({ ...enter, key: "Escape", keyCode: 229 })).toBe(false);
});
