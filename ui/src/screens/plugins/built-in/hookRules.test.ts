import { expect, test } from "vitest";
import { actionFor, BLANK_RULE, tidyRule } from "./hookRules";

test("what a rule's form hides is not saved", () => {
  const typed = { ...BLANK_RULE, tools: ["sandbox_bash"], argument: "command", replacement: "x" };
  expect(tidyRule({ ...typed, on: "prompt" })).toMatchObject({
    tools: [],
    argument: null,
    replacement: null,
  });
  expect(tidyRule({ ...typed, on: "result" })).toMatchObject({
    tools: ["sandbox_bash"],
    argument: null,
  });
});

test("a rewrite with no replacement deletes the match", () => {
  expect(tidyRule({ ...BLANK_RULE, action: "rewrite" }).replacement).toBe("");
});

test("an answer cannot be denied", () => {
  expect([actionFor("answer", "deny"), actionFor("answer", "abort")]).toEqual(["steer", "abort"]);
});
