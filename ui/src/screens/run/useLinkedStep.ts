import { useEffect, useState } from "react";
import { call } from "@/api/transport";
import { t } from "@/lib/text";
import type { Selection } from "./selection";

/**
 * Selects the step that a link's event belongs to, or else the event.
 * Returns the last event that it has selected.
 */
export function useLinkedStep(
  run: string,
  seq: number | undefined,
  select: (selection: Selection) => void,
) {
  const [followed, setFollowed] = useState<number>();
  useEffect(() => {
    if (seq === undefined) return undefined;
    let isWanted = true;
    void call("step_at", { run, seq })
      // The event's details then report the problem.
      .catch(() => null)
      .then((index) => {
        if (!isWanted) return;
        select(
          index === null
            ? { kind: "event", seq, name: t("Event {{number}}", { number: seq }) }
            : { kind: "step", index },
        );
        setFollowed(seq);
      });
    return () => {
      isWanted = false;
    };
  }, [run, seq, select]);
  return followed;
}
