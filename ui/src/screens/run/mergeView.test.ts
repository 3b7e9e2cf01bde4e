import { expect, test } from "vitest";
import type { RunView } from "@/api/generated";
import { mergeView } from "./mergeView";

const view = (seq: number, parts: object = {}) =>
  ({
    summary: { seq },
    through: seq,
    steps: [],
    events: [],
    chat: [],
    queued: [],
    protections: [],
    live: { text: "" },
    ...parts,
  }) as RunView;

const knownView = () =>
  view(2, {
    steps: [
      { index: 0, state: "done" },
      { index: 1, state: "running" },
    ],
    events: [{ seq: 1 }, { seq: 2 }],
    queued: [{ id: 1, text: "hurry" }],
  });

test("revised steps take their places and events are appended", () => {
  const news = view(3, {
    steps: [
      { index: 1, state: "failed" },
      { index: 2, state: "running" },
    ],
    events: [{ seq: 3 }],
  });
  const known = knownView();
  const merged = mergeView(known, news);
  expect(merged.steps.map((step) => step.state)).toEqual(["done", "failed", "running"]);
  expect(merged.steps).toBe(known.steps);
  expect(merged.events.map((event) => event.seq)).toEqual([1, 2, 3]);
  expect(merged.queued).toEqual([]);
  expect(merged.summary).not.toBe(known.summary);
});

test("streamed text alone leaves everything else identical", () => {
  const known = knownView();
  const merged = mergeView(
    known,
    view(2, { queued: [{ id: 1, text: "hurry" }], live: { text: "Hel" } }),
  );
  for (const part of ["summary", "steps", "events", "chat", "queued"] as const)
    expect(merged[part]).toBe(known[part]);
  expect(merged.live.text).toBe("Hel");
});

test("protections keep their identity until one of them changes", () => {
  const stating = (holds: boolean) => view(2, { protections: [{ holds, text: "No network" }] });
  const first = stating(true);
  expect(mergeView(first, stating(true)).protections).toBe(first.protections);
  expect(mergeView(first, stating(false)).protections[0]?.holds).toBe(false);
});

test("the same words queued anew can be withdrawn by their new id", () => {
  const queued = [{ id: 2, text: "hurry" }];
  expect(mergeView(knownView(), view(2, { queued })).queued).toEqual(queued);
});
