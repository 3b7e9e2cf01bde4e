import { coalesce, pause } from "@/lib/coalesce";
import { navigate, runHref } from "@/lib/route";
import type { Update } from "./generated";
import { refresh } from "./queries";
import { subscribe } from "./transport";

/**
 * Events come in bursts.
 * The timeline is drawn first, and the rest of the window once, when the burst is over.
 */
const BURST_MS = 50;

const refreshOverview = coalesce(() => pause(BURST_MS).then(() => refresh("overview")), BURST_MS);
const refreshHistory = coalesce(
  () => refresh("search", "decisions", "spending", "filter_choices"),
  1000,
);
const refreshGrants = coalesce(() => refresh("grants"), 500);

function take(update: Update) {
  if (update.kind === "show") return navigate(runHref(update.run));
  if (update.kind === "changed") {
    refreshOverview();
    refreshHistory();
    refreshGrants();
  }
}

export function followUpdates() {
  // Subscribing only fails when the engine could not open, which the overview reports.
  subscribe((updates) => updates.forEach(take)).then(refreshOverview, refreshOverview);
}
