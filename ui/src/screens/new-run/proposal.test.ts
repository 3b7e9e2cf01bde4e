import { expect, test } from "vitest";
import { undecided, withProposal } from "./proposal";

const BLANK = { setup: null, env: {}, image: null, policy: null, include: [], fixtures: [] };
const PROPOSAL = { setup: "npm ci", image: "node:22", env: { A: "1", B: "2" }, source: "a.json" };

test("what the user has saved is neither proposed nor replaced", () => {
  const saved = { ...BLANK, image: "mine:1", env: { A: "0" }, include: ["version.py"] };
  expect(undecided(PROPOSAL, saved)).toEqual({ ...PROPOSAL, image: null, env: { B: "2" } });
  expect(withProposal(saved, PROPOSAL)).toEqual({
    ...saved,
    setup: "npm ci",
    env: { A: "0", B: "2" },
  });
});

test("a proposal without a command is over once it is taken", () => {
  const proposal = { ...PROPOSAL, setup: null };
  expect(undecided(proposal, BLANK)).toEqual(proposal);
  expect(undecided(proposal, withProposal(BLANK, proposal))).toBeNull();
});
