import { expect, test } from "vitest";
import { Drafts } from "./drafts";

function installation() {
  const stored = new Map<string, string>();
  const shelf = {
    getItem: (key: string) => stored.get(key) ?? null,
    setItem: (key: string, text: string) => void stored.set(key, text),
    removeItem: (key: string) => void stored.delete(key),
  };
  return { stored, start: () => new Drafts(() => shelf) };
}

test("a draft outlives quitting, until it is given up", () => {
  const { stored, start } = installation();
  const policy = {
    text:
      '@id("no-secrets")\n' +
      'forbid (principal, action, resource) when { context.input.path like "*.key" };',
  };
  start().set("policy", policy);
  expect(start().get("policy")).toEqual(policy);
  start().set("policy", undefined);
  expect(stored.size).toBe(0);
});

test.each([
  "Use\nsk-ant-api03-abcdefghijkl",
  "curl -H 'Authorization: Bearer abcdefgh123'",
  "https://me:hunter2@example.com",
  'API_KEY="0123456789abcdef"',
  "BSAx7Kq2mN9pLw4Rt8Yv3Zc6Hd1",
])("%j is kept, but not written", (text) => {
  const { stored, start } = installation();
  const drafts = start();
  drafts.set("task", "An older text");
  drafts.set("task", text);
  expect([drafts.get("task"), stored.size]).toEqual([text, 0]);
});

test("a shelf that is damaged or full does not stop the typing", () => {
  const full = () => {
    throw new Error("quota");
  };
  const drafts = new Drafts(() => ({ getItem: () => "{", setItem: full, removeItem: () => {} }));
  expect(drafts.get("task")).toBeUndefined();
  drafts.set("task", "typed");
  expect(drafts.get("task")).toBe("typed");
});
