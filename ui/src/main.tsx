import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./styles/tokens.css";
import "./styles/base.css";
import { loadLanguage } from "./lib/text";

// The rest is evaluated only now, so that its constant tables can hold translated labels.
// An `await` at the top of a module would do too, but the bundler then reorders the styles.
void loadLanguage(navigator.languages).then((language) => {
  document.documentElement.lang = language;
  return import("./start");
});
