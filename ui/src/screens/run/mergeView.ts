import type { Protection, Queued, RunView } from "../../api/generated";

/**
 * The steps, events and chat grow in place, so that an update costs the same however long the run is.
 * `summary` gets a new identity whenever they change. The rest keeps its own until it changes, so that React can skip it.
 */
export function mergeView(known: RunView | undefined, news: RunView): RunView {
  if (!known) return news;
  for (const step of news.steps) known.steps[step.index] = step;
  known.events.push(...news.events);
  known.chat.push(...news.chat);
  const isUnchanged = news.through === known.through && news.summary.seq === known.summary.seq;
  return {
    ...known,
    summary: isUnchanged ? known.summary : news.summary,
    through: news.through,
    queued: isSame(known.queued, news.queued, isSameMessage) ? known.queued : news.queued,
    live: news.live,
    protections: isSame(known.protections, news.protections, isSameProtection)
      ? known.protections
      : news.protections,
  };
}

function isSame<Item>(left: Item[], right: Item[], isEqual: (left: Item, right?: Item) => boolean) {
  return left.length === right.length && left.every((item, index) => isEqual(item, right[index]));
}

function isSameProtection(left: Protection, right?: Protection): boolean {
  return left.holds === right?.holds && left.text === right.text;
}

function isSameMessage(left: Queued, right?: Queued): boolean {
  return left.id === right?.id && left.text === right.text;
}
