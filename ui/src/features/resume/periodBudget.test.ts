import { expect, test } from "vitest";
import { explainPeriodBudget } from "./periodBudget";

const paused = { limit: 5, at: new Date(2026, 2, 10, 23) };
const tomorrow = new Date(2026, 2, 11, 1);

test("a budget with something left is not called used up", () => {
  expect(explainPeriodBudget("day", paused, { limit: 5, spent: 4.2 }, paused.at)).toBe(
    "The next step could go over the day budget: $4.20 of $5.00 is spent. " +
      "Raise it, or resume tomorrow.",
  );
});

test("the words follow a raise and midnight", () => {
  expect(explainPeriodBudget("day", paused, { limit: 9, spent: 5 }, paused.at)).toMatch("raised");
  expect(explainPeriodBudget("day", paused, { limit: null, spent: 5 }, paused.at)).toMatch(
    "lifted",
  );
  expect(explainPeriodBudget("day", paused, { limit: 5, spent: 0 }, tomorrow)).toMatch("A new day");
  expect(explainPeriodBudget("month", paused, { limit: 5, spent: 4.9 }, tomorrow)).toMatch(
    "next month",
  );
});
