import { refresh, refreshRuns, useCommand, useCommandQuery } from "@/api/queries";
import { Button } from "@/components/Button";
import { t } from "@/lib/text";

/** Fewer are indexed before anyone could read about it. */
const SHOWN_FROM_EVENTS = 10_000;
const LOOK_MS = 500;

/** Says what a search waits for, as after an upgrade. */
export function Indexing() {
  const { data } = useCommandQuery(
    "index_backlog",
    {},
    { refetchInterval: ({ state }) => Number(state.data?.events) >= SHOWN_FROM_EVENTS && LOOK_MS },
  );
  const pause = useCommand("pause_indexing", () => {
    // These searches wait for the index, and so bring it up to date.
    void refreshRuns();
    return refresh("index_backlog");
  });
  if (!data || (data.events < SHOWN_FROM_EVENTS && !data.is_paused)) return null;
  const thousands = Math.round(data.events / 1000);
  return (
    <div className="actions">
      <p className="small muted" role="status">
        {data.is_paused
          ? t("Indexing is paused. Searches and decisions leave out the latest events.")
          : t("Indexing, with {{thousands}} thousand events to go. A search waits for it.", {
              thousands,
            })}
      </p>
      <Button onClick={() => pause.mutate({ is_paused: !data.is_paused })}>
        {data.is_paused ? t("Resume") : t("Pause")}
      </Button>
    </div>
  );
}
