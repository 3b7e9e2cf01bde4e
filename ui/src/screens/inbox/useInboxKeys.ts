import { useEffect, useEffectEvent } from "react";
import type { InboxAction } from "./inboxKeys";
import { focusOf, inboxAction } from "./inboxKeys";

/** Hears the inbox's keys wherever the focus is, unless a dialog is open. */
export function useInboxKeys(onAction: (action: InboxAction) => void) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || !(event.target instanceof Element)) return;
    const action = inboxAction(event, focusOf(event.target));
    if (!action || document.querySelector("[role=dialog], [role=alertdialog]")) return;
    event.preventDefault();
    onAction(action);
  });
  useEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
}
