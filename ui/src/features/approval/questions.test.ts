import { expect, test } from "vitest";
import type { Approval } from "@/api/generated";
import { type AnswerDrafts, callsToApproveTogether, questionsOf } from "./questions";

const [first, second, third] = ["1", "2", "3"].map((id) => ({ id, requested_at: id }) as Approval);
const shown = (answers: AnswerDrafts) =>
  questionsOf([first, third], answers).map(
    ({ approval, isGone }) => `${approval.id}${isGone ? " gone" : ""}`,
  );

test("a question that is settled in mid-answer keeps its place", () => {
  expect(shown({ 2: { approval: second, note: "Rather" } })).toEqual(["1", "2 gone", "3"]);
});

test("one that was answered here goes, and one that waits is listed once", () => {
  expect(
    shown({
      1: { approval: first, note: "Hm" },
      2: { approval: second, note: "No", isSent: true },
    }),
  ).toEqual(["1", "3"]);
});

const asking = (kind: Approval["preview"]["kind"], run = "run", isGone = false) => ({
  approval: { id: kind, run, preview: { kind } } as Approval,
  isBegun: false,
  isGone,
});

test("only a run's own waiting calls are approved together, in their order", () => {
  const questions = [
    asking("command"),
    asking("question"),
    asking("changes"),
    asking("connection"),
    asking("code", "another run"),
    asking("mcp", "run", true),
    asking("change"),
  ];
  const together = callsToApproveTogether(questions, "run");
  expect(together.map(({ id }) => id)).toEqual(["command", "change"]);
});

test("a single call has only its own button", () => {
  expect(callsToApproveTogether([asking("command"), asking("question")], "run")).toEqual([]);
});
