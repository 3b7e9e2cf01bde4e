let askedFor: string | undefined;

/** False if no run is open. */
export function focusComposer(): boolean {
  const composer = document.getElementById("composer");
  composer?.focus();
  return composer !== null;
}

/** For a run whose screen has yet to load. */
export function askForComposer(run: string) {
  askedFor = run;
}

export function focusComposerIfAsked(run: string) {
  // Later than the new screen's own claim on the focus.
  if (askedFor === run) setTimeout(focusComposer);
  askedFor = undefined;
}
