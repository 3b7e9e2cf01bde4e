// The Korean is model-written, and no native speaker has reviewed it.
// A text that several screens use is in common.json.

import approvals from "./approvals.json";
import changes from "./changes.json";
import common from "./common.json";
import engine from "./engine.json";
import history from "./history.json";
import newRun from "./new-run.json";
import plugins from "./plugins.json";
import policies from "./policies.json";
import run from "./run.json";
import settings from "./settings.json";

export const texts = {
  ...common,
  ...approvals,
  ...changes,
  ...history,
  ...newRun,
  ...plugins,
  ...policies,
  ...run,
  ...settings,
};
export { engine };
