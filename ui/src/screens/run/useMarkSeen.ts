import { useEffect } from "react";
import type { RunSummary } from "@/api/generated";
import { call } from "@/api/transport";
import { isGoing } from "@/features/runs/status";
import { useIsWatched } from "@/lib/useIsWatched";

/** A run counts as seen once someone has had it in front of them at rest. */
export function useMarkSeen(run: RunSummary) {
  const { id } = run;
  // By its last event, since a run can go on and come to rest again between two updates.
  const seenThrough = useIsWatched() && !isGoing(run) ? run.seq : undefined;
  useEffect(() => {
    if (seenThrough === undefined) return;
    // If this fails, the run only keeps its dot.
    call("mark_seen", { runs: [id] }).catch(() => undefined);
  }, [id, seenThrough]);
}
