import type { Protection, RunView, Step } from "./generated";

/** Whatever did not change keeps its identity, so that React can skip it. */
export function mergeView(known: RunView | undefined, news: RunView): RunView {
  if (!known) return news;
  return {
    summary: news.summary.seq === known.summary.seq ? known.summary : news.summary,
    through: news.through,
    steps: revise(known.steps, news.steps),
    events: append(known.events, news.events),
    chat: append(known.chat, news.chat),
    queued: isSame(known.queued, news.queued) ? known.queued : news.queued,
    live: news.live,
    protections: isSame(known.protections, news.protections, isSameProtection) ? known.protections : news.protections,
  };
}

function revise(known: Step[], revised: Step[]): Step[] {
  if (revised.length === 0) return known;
  const steps = known.slice();
  for (const step of revised) steps[step.index] = step;
  return steps;
}

function append<Item>(known: Item[], added: Item[]): Item[] {
  return added.length === 0 ? known : known.concat(added);
}

function isSame<Item>(left: Item[], right: Item[], isEqual: (left: Item, right?: Item) => boolean = Object.is) {
  return left.length === right.length && left.every((item, index) => isEqual(item, right[index]));
}

function isSameProtection(left: Protection, right?: Protection): boolean {
  return left.holds === right?.holds && left.text === right.text;
}
