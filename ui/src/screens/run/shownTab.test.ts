import { expect, test } from "vitest";
import { shownTab } from "./shownTab";

test("a run at rest opens on its digest, and a live one on its timeline", () => {
  expect([shownTab(undefined, true), shownTab(undefined, false)]).toEqual(["digest", "timeline"]);
});

test("a tab that is asked for wins, so a run that ends keeps its watcher's tab", () => {
  expect([shownTab("timeline", true), shownTab("changes", false)]).toEqual(["timeline", "changes"]);
});

test("a run that goes on leaves its digest", () => {
  expect(shownTab("digest", false)).toBe("timeline");
});
