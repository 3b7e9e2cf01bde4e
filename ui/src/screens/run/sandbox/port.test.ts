import { expect, test } from "vitest";
import { parsePort } from "./port";

test("a port is a whole number in range", () => {
  expect(["1", " 8080 ", "65535"].map(parsePort)).toEqual([1, 8080, 65535]);
  for (const text of ["", "0", "65536", "-1", "80.5", "1e3", "0x50"])
    expect(parsePort(text)).toBeUndefined();
});
