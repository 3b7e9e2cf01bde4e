import { expect, test } from "vitest";
import { formatPairs, parsePairs } from "./pairs";

test("a value may hold the separator", () => {
  expect(parsePairs("A=b=c\n\n B = \n", "=", {}).value).toEqual({ A: "b=c", B: "" });
  expect(parsePairs("Origin:http://a:1", ": ", {}).value).toEqual({ Origin: "http://a:1" });
});

test.each(["A", "=b"])("%s is refused", (text) => {
  expect(parsePairs(text, "=", {}).error).toBeDefined();
});

test("an unedited value keeps its line breaks", () => {
  const saved = { CERTIFICATE: "one\ntwo" };
  expect(parsePairs(formatPairs(saved, "="), "=", saved).value).toBe(saved);
});
