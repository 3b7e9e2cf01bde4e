import type { RunSummary } from "../../api/generated";
import { visible } from "../../lib/hiddenCharacters";

/** A task can be a whole document, and a name is shown on one line. */
const MOST_CHARACTERS = 400;

export const runName = (run: RunSummary) =>
  visible((run.title ?? run.setup.task).slice(0, MOST_CHARACTERS));
