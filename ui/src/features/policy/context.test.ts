import { expect, test } from "vitest";
import { parseContext } from "./context";

test("pairs are parted by spaces or commas", () => {
  expect(parseContext(" ").value).toEqual({});
  expect(parseContext('role=admin, team="data, science" q = a=b').value).toEqual({
    role: "admin",
    team: "data, science",
    q: "a=b",
  });
});

test("only booleans and whole numbers leave text", () => {
  expect(
    parseContext('a=true b=false c=-3 d=1.5 e=007 f="3" g=99999999999999999999 h=""').value,
  ).toEqual({
    a: true,
    b: false,
    c: -3,
    d: "1.5",
    e: "007",
    f: "3",
    g: "99999999999999999999",
    h: "",
  });
});

test.each(["admin", "=x", "a=", 'a="open', "a=1 a=2", "a=b c"])("%s is refused", (text) => {
  expect(parseContext(text).error).toBeDefined();
});
