import { expect, test } from "vitest";
import { RepeatGuard } from "./repeatGuard";

test("a request is not repeated while it is under way, or just after it", () => {
  const guard = new RepeatGuard();
  expect([guard.begin("undo", 0), guard.begin("undo", 9000)]).toEqual([true, false]);
  guard.end("undo", true, 9000);
  expect([guard.begin("undo", 9200), guard.begin("undo", 9600)]).toEqual([false, true]);
});

test("another request, or one that failed, goes ahead at once", () => {
  const guard = new RepeatGuard();
  guard.begin("one", 0);
  guard.end("one", false, 1);
  expect([guard.begin("two", 1), guard.begin("one", 1)]).toEqual([true, true]);
});
