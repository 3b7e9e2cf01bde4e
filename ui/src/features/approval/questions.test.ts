import { expect, test } from "vitest";
import type { Approval } from "@/api/generated";
import { type AnswerDrafts, questionsOf } from "./questions";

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
