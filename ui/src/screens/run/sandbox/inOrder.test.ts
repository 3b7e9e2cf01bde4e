import { expect, test } from "vitest";
import { inOrder } from "./inOrder";

test("what is typed during a call goes in the next one, in order", async () => {
  const sent: string[] = [];
  let answer = () => {};
  const type = inOrder<string>(
    (text) => {
      sent.push(text);
      return new Promise<void>((resolve) => {
        answer = resolve;
      });
    },
    (earlier, later) => earlier + later,
  );
  for (const key of "abc") type(key);
  expect(sent).toEqual(["a"]);
  answer();
  await Promise.resolve();
  expect(sent).toEqual(["a", "bc"]);
  answer();
  await Promise.resolve();
  type("d");
  expect(sent).toEqual(["a", "bc", "d"]);
});
