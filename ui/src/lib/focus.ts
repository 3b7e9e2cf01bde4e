function focusFirst(...selectors: string[]) {
  const candidates = selectors.map((selector) => document.querySelector<HTMLElement>(selector));
  candidates.find((element) => element !== null)?.focus({ preventScroll: true });
}

/** A screen marks where the keyboard starts with `data-first-focus`. */
export const focusScreen = () => focusFirst("main [data-first-focus]", "main .page", "main");

/** After a dialog, whose opener may have gone meanwhile. */
export function returnFocus(opener: Element | null) {
  if (opener instanceof HTMLElement && opener.isConnected && opener !== document.body)
    opener.focus();
  else focusScreen();
}

export const focusDetails = () => focusFirst(".side-panel-details");

export const focusRunTab = () =>
  focusFirst(".run-pane[data-state=active] [tabindex='0']", ".run-pane[data-state=active]");
