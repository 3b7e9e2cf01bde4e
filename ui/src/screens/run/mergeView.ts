import { replaceEqualDeep } from "@tanstack/react-query";
import type { RunView } from "@/api/generated";

/**
 * The steps, events and chat grow in place,
 * so that an update costs the same however long the run is.
 * `summary` gets a new identity whenever they change.
 * The rest keeps its own until it changes, so that React can skip it.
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
    queued: replaceEqualDeep(known.queued, news.queued),
    live: news.live,
    protections: replaceEqualDeep(known.protections, news.protections),
  };
}
