import { expect, test } from "vitest";
import type { Overview } from "@/api/generated";
import { newsOf } from "./news";

test("runs that ask come first, and a paused one that asks is listed once", () => {
  const overview = {
    active: [{ id: "working" }, { id: "asking" }, { id: "paused" }],
    approvals: [{ run: "asking" }, { run: "paused" }, { run: "asking" }],
    unseen: [{ id: "done" }, { id: "paused" }],
  } as Overview;
  expect(newsOf(overview).map(({ run, questions }) => [run.id, questions])).toEqual([
    ["asking", 2],
    ["paused", 1],
    ["done", 0],
  ]);
});
