import { useSyncExternalStore } from "react";

function onAttentionChange(notify: () => void) {
  const listening = new AbortController();
  const { signal } = listening;
  addEventListener("focus", notify, { signal });
  addEventListener("blur", notify, { signal });
  document.addEventListener("visibilitychange", notify, { signal });
  return () => listening.abort();
}

/** Whether the window is visible and has the focus. */
export const useIsWatched = () =>
  useSyncExternalStore(onAttentionChange, () => !document.hidden && document.hasFocus());
