import { expect, test } from "vitest";
import {
  clock,
  duration,
  exactMoney,
  grouped,
  money,
  runCost,
  shortPath,
  suggestBudget,
  tildePath,
} from "./format";

test("a small cost never looks like zero", () => {
  expect([0, 0.0002, 0.0072, 0.05, 1.484, 1200].map(money)).toEqual([
    "$0.00",
    "<$0.001",
    "$0.007",
    "$0.050",
    "$1.48",
    "$1,200.00",
  ]);
});

test("the suggested budget is round and above what is needed", () => {
  expect([suggestBudget(0.012, 0.01), suggestBudget(1.02, 1), suggestBudget(7, 1)]).toEqual([
    "0.10",
    "2.00",
    "20.00",
  ]);
});

test("times are short", () => {
  expect([4, 3200, 28_000, 150_000].map(duration)).toEqual(["4 ms", "3.2 s", "28 s", "2 min"]);
  expect([7000, 723_000, 3_723_000].map(clock)).toEqual(["0:07", "12:03", "1:02:03"]);
});

test("only the home folder itself becomes a tilde", () => {
  expect(tildePath("/home/al/code", "/home/al")).toBe("~/code");
  expect(tildePath("/home/alice", "/home/al")).toBe("/home/alice");
});

test("large and exact amounts keep their digits", () => {
  expect([100, 0.5, 0.000125, 1234.5678].map(exactMoney)).toEqual([
    "$100.00",
    "$0.50",
    "$0.000125",
    "$1,234.5678",
  ]);
  expect([999, 1000, 1234567].map(grouped)).toEqual(["999", "1,000", "1,234,567"]);
});

test("what rounds to a dollar reads as one", () => {
  expect([0.9994, 0.9996, 1].map(money)).toEqual(["$0.999", "$1.00", "$1.00"]);
});

test("a long path keeps its end", () => {
  expect(shortPath("/srv/clients/acme/billing/api", 16)).toBe("…/billing/api");
  expect(shortPath("~/code", 16)).toBe("~/code");
});

test("a cost that is partly estimated is marked", () => {
  expect(runCost({ cost_usd: 2, estimated_usd: 0 })).toBe("$2.00");
  expect(runCost({ cost_usd: 2, estimated_usd: 0.5 })).toBe("≈$2.00");
  expect(runCost({ cost_usd: 0.0001, estimated_usd: 0.0001 })).toBe("<$0.001");
});
