import { Play } from "lucide-react";
import { expect, test } from "vitest";
import { matching } from "./entries";

const LABELS = ["Stop this run", "Settings", "한글 문서"];
const entries = LABELS.map((label) => ({ id: label, label, icon: Play, choose() {} }));
const found = (search: string) =>
  matching([{ heading: "All", entries }], search).flatMap((group) =>
    group.entries.map(({ label }) => label),
  );

test("words match in any order and case, but not as scattered letters", () => {
  expect(found("")).toEqual(LABELS);
  expect(found(" RUN stop ")).toEqual(["Stop this run"]);
  expect(found("sts")).toEqual([]);
});

test("a Korean syllable matches while it is being composed", () => {
  expect(found("한그")).toEqual(["한글 문서"]);
});
