const REGIONS = "form, section, aside, .card, [role=tabpanel], .page, .run, main";
export const DIALOGS = "[role=dialog], [role=alertdialog]";

const isUsable = (control: HTMLElement) => control.isConnected && !control.matches(":disabled");

/**
 * When the control with the focus goes or is disabled,
 * the focus stays in the nearest region around it.
 * It never moves to another button, which the next key would press.
 */
export function keepFocus() {
  let held: { control: HTMLElement; regions: HTMLElement[]; standIn?: HTMLElement } | undefined;

  document.addEventListener("focusin", ({ target }) => {
    // A dialog hands the focus back to its opener, which is the control to watch.
    if (target instanceof HTMLElement && target !== held?.standIn && !target.closest(DIALOGS))
      held = { control: target, regions: regionsAround(target) };
  });

  new MutationObserver(() => {
    const watched = held;
    if (!watched) return;
    const { control, regions, standIn } = watched;
    const active = document.activeElement;
    if (isUsable(control)) {
      if (standIn && active === standIn) control.focus({ preventScroll: true });
      return;
    }
    if ((active !== document.body && active !== control) || document.querySelector(DIALOGS)) return;
    for (const region of regions.filter(({ isConnected }) => isConnected)) {
      const next = region.querySelector<HTMLElement>("[data-first-focus]") ?? region;
      if (next === region && !region.hasAttribute("tabindex")) region.tabIndex = -1;
      watched.standIn = next;
      next.focus({ preventScroll: true });
      if (document.activeElement === next) return;
    }
  }).observe(document.body, { childList: true, subtree: true, attributeFilter: ["disabled"] });
}

function regionsAround(element: HTMLElement): HTMLElement[] {
  const region = element.parentElement?.closest<HTMLElement>(REGIONS);
  return region ? [region, ...regionsAround(region)] : [];
}
