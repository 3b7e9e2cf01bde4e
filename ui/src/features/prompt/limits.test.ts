import { expect, test } from "vitest";
import { admit } from "./limits";

const MB = 2 ** 20;
const file = (name: string, size: number, type = "") => ({ name, size, type });

test("an image may be larger than a text", () => {
  const fitting = [file("a.png", 3_750_000, "image/png"), file("Makefile", MB)];
  const large = [file("b.png", 3_750_000 + 1, "image/png"), file("c.bmp", MB + 1, "image/bmp")];
  expect(admit([...large, ...fitting], 0)).toEqual({
    admitted: fitting,
    refusals: [expect.stringMatching(/^b\.png .* 3\.75 MB/), expect.stringMatching(/^c.* 1 MB/)],
  });
});

test("files that are held count towards the limit, and refused ones do not", () => {
  const { admitted, refusals } = admit([file("big", 2 * MB), file("a", 1), file("b", 1)], 7);
  expect(admitted).toEqual([file("a", 1)]);
  expect(refusals[1]).toContain("1 left out");
  expect(admit([file("a", 1), file("b", 1)], 9).admitted).toEqual([]);
});
