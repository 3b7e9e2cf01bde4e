import { expect, test } from "vitest";
import { pressedShortcut, SHORTCUT_KEYS } from "./shortcuts";

const CTRL_K = {
  key: "k",
  code: "KeyK",
  keyCode: 75,
  ctrlKey: true,
  metaKey: false,
  altKey: false,
  shiftKey: false,
  repeat: false,
  isComposing: false,
};
const pressed = (changed: Partial<typeof CTRL_K>, isMac = false) =>
  pressedShortcut({ ...CTRL_K, ...changed }, isMac);

test("no key has two meanings", () => {
  expect(new Set(SHORTCUT_KEYS).size).toBe(SHORTCUT_KEYS.length);
});

test("the modifier is Cmd on a Mac and Ctrl elsewhere", () => {
  const command = { ctrlKey: false, metaKey: true };
  expect([pressed({}), pressed(command, true)]).toEqual(["k", "k"]);
  expect([pressed({}, true), pressed(command)]).toEqual([undefined, undefined]);
});

test.each([
  { isComposing: true },
  { keyCode: 229 },
  { ctrlKey: false },
  { altKey: true },
  { shiftKey: true },
  { repeat: true },
])("nothing fires with %o", (changed) => {
  expect(pressed(changed)).toBeUndefined();
});

test.each([
  ["Korean", { key: "ㅏ" }, "k"],
  ["Russian", { key: "б", code: "Comma" }, ","],
  ["French", { key: "&", code: "Digit1" }, "1"],
  ["German", { key: "/", code: "Digit7", shiftKey: true }, "/"],
  ["Dvorak", { key: "t" }, undefined],
])("a %s layout", (_, changed, key) => {
  expect(pressed(changed)).toBe(key);
});
