import { useSyncExternalStore } from "react";
import { t } from "./text";

export const THEMES = { system: t("System"), light: t("Light"), dark: t("Dark") };

type Theme = keyof typeof THEMES;

const STORAGE_KEY = "theme";
const PAINT_EVENT = "themepaint";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function chosenTheme(): Theme {
  const stored = localStorage.getItem(STORAGE_KEY);
  return stored === "light" || stored === "dark" ? stored : "system";
}

function paint() {
  const chosen = chosenTheme();
  const system = systemIsDark.matches ? "dark" : "light";
  document.documentElement.dataset.theme = chosen === "system" ? system : chosen;
  dispatchEvent(new Event(PAINT_EVENT));
}

export function chooseTheme(theme: Theme) {
  localStorage.setItem(STORAGE_KEY, theme);
  paint();
}

export function followTheme() {
  systemIsDark.addEventListener("change", paint);
  paint();
}

function onPaint(notify: () => void) {
  addEventListener(PAINT_EVENT, notify);
  return () => removeEventListener(PAINT_EVENT, notify);
}

export const useChosenTheme = () => useSyncExternalStore(onPaint, chosenTheme);

/** Light or dark, whoever chose it. */
export const usePaintedTheme = () =>
  useSyncExternalStore(onPaint, () => document.documentElement.dataset.theme);
