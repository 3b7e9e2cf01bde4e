import { coalesce } from "../lib/coalesce";
import { navigate, runHref } from "../lib/route";
import type { Update } from "./generated";
import { refresh } from "./queries";
import { refreshOpenRun } from "./runFeed";
import { subscribe } from "./transport";

const refreshOverview = coalesce(() => refresh("overview"), 100);
const refreshHistory = coalesce(
  () => Promise.all([refresh("search"), refresh("decisions"), refresh("spending")]),
  1000,
);
const refreshGrants = coalesce(() => refresh("grants"), 500);

function take(update: Update) {
  if (update.kind === "show") return navigate(runHref(update.run));
  refreshOpenRun(update.run);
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
