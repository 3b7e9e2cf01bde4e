export type Theme = "system" | "light" | "dark";

const STORAGE_KEY = "theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export function chosenTheme(): Theme {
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
}

export function followTheme() {
  systemIsDark.addEventListener("change", paint);
  paint();
}
