import { useCommandQuery } from "@/api/queries";
import { t } from "@/lib/text";

/** Fewer are indexed before anyone could read about it. */
const SHOWN_FROM_EVENTS = 10_000;
const LOOK_MS = 500;

/** Says what a search waits for, as after an upgrade. */
export function Indexing() {
  const { data: backlog = 0 } = useCommandQuery(
    "index_backlog",
    {},
    {
      refetchInterval: ({ state }) => Number(state.data) >= SHOWN_FROM_EVENTS && LOOK_MS,
    },
  );
  if (backlog < SHOWN_FROM_EVENTS) return null;
  return (
    <p className="small muted" role="status">
      {t(
        "Indexing, with {{thousands}} thousand events to go. A search waits for it. If you quit, it goes on at the next start.",
        { thousands: Math.round(backlog / 1000) },
      )}
    </p>
  );
}
