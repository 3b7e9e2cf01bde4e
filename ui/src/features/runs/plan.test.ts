import { expect, test } from "vitest";
import { planProgress } from "./plan";

test("a step that is under way does not count as progress", () => {
  const statuses = ["done", "doing", "pending"] as const;
  expect(planProgress(statuses.map((status) => ({ text: "", status })))).toBe("1/3");
});
