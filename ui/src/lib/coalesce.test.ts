import { expect, test, vi } from "vitest";
import { coalesce } from "./coalesce";

test("triggers during a task lead to exactly one more", async () => {
  vi.useFakeTimers();
  const task = vi.fn(() => new Promise((resolve) => setTimeout(resolve, 100)));
  const trigger = coalesce(task, 10);
  for (let burst = 0; burst < 5; burst++) trigger();
  await vi.advanceTimersByTimeAsync(105);
  expect(task).toHaveBeenCalledTimes(1);
  await vi.runAllTimersAsync();
  expect(task).toHaveBeenCalledTimes(2);
  vi.useRealTimers();
});
