import { beforeEach, expect, test, vi } from "vitest";
import { connectTerminal } from "./connectTerminal";

const call = vi.hoisted(() => vi.fn());
vi.mock("@/api/transport", () => ({ call, toProblem: (error: unknown) => error }));
beforeEach(() => void call.mockReset());

function connect() {
  const written: number[] = [];
  const states: unknown[] = [];
  const write = (bytes: Uint8Array, drawn: () => void) => {
    written.push(...bytes);
    drawn();
  };
  const screen = { rows: 24, cols: 80, onData() {}, onResize() {}, write };
  const close = connectTerminal("run", screen as never, (state) => states.push(state));
  return { written, states, close };
}

test("output arrives as bytes, which may split a character, until the shell ends", async () => {
  const outputs = ["ww==", "", "pA==", null];
  call.mockImplementation(async (name) => (name === "terminal_output" ? outputs.shift() : "t"));
  const { written, states } = connect();
  await vi.waitFor(() => expect(call).toHaveBeenCalledWith("close_terminal", { id: "t" }));
  expect(written).toEqual([0xc3, 0xa4]);
  expect(states).toEqual([{ kind: "open" }, { kind: "ended", problem: null }]);
});

test("a terminal that is left while it opens is closed once it has", async () => {
  call.mockResolvedValue("t");
  const { states, close } = connect();
  close();
  await vi.waitFor(() => expect(call).toHaveBeenCalledWith("close_terminal", { id: "t" }));
  expect(call).toHaveBeenCalledTimes(2);
  expect(states).toEqual([]);
});

test("a refusal ends it with the engine's words", async () => {
  call.mockRejectedValue("refused");
  const { states } = connect();
  await vi.waitFor(() => expect(states).toEqual([{ kind: "ended", problem: "refused" }]));
});
