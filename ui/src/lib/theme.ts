import { useSyncExternalStore } from "react";

export const THEMES = { system: "System", light: "Light", dark: "Dark" };

type Theme = keyof typeof THEMES;

const STORAGE_KEY = "theme";
const CHOICE_EVENT = "themechoice";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function chosenTheme(): Theme {
  const stored = localStorage.getItem(STORAGE_KEY);
  return stored === "light" || stored === "dark" ? stored : "system";
}

function paint() {
  const chosen = chosenTheme();
  const system = systemIsDark.matches ? "dark" : "light";
  document.documentElement.dataset.theme = chosen === "system" ? system : chosen;
}

export function chooseTheme(theme: Theme) {
  localStorage.setItem(STORAGE_KEY, theme);
  paint();
  dispatchEvent(new Event(CHOICE_EVENT));
}

export function followTheme() {
  systemIsDark.addEventListener("change", paint);
  paint();
}

function onChoice(notify: () => void) {
  addEventListener(CHOICE_EVENT, notify);
  return () => removeEventListener(CHOICE_EVENT, notify);
}

export const useChosenTheme = () => useSyncExternalStore(onChoice, chosenTheme);

function onPaint(notify: () => void) {
  const observer = new MutationObserver(notify);
  observer.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  return () => observer.disconnect();
}

/** Light or dark, whoever chose it. */
export const usePaintedTheme = () =>
  useSyncExternalStore(onPaint, () => document.documentElement.dataset.theme);
