import type { Approval, Step } from "../api/generated";

const CONTAINER_TOOLS = [
  "read_file",
  "list_files",
  "search_files",
  "write_file",
  "write_draft",
  "edit_file",
  "delete_file",
  "sandbox_file_editor",
  "sandbox_bash",
  "run_python",
];
const WEB_TOOLS = ["fetch_url", "web_search"];

/** Only a tool that is known to run in the container is said to. */
export function whereItRuns(tool: string): string {
  if (CONTAINER_TOOLS.includes(tool)) return "This run's container, on a working copy";
  if (WEB_TOOLS.includes(tool)) return "No container: it is sent from this computer, outside the sandbox";
  return "The tool's own code, which the sandbox may not contain";
}

export const isConnection = (step: Step) => step.title === "network_connect";

/** A running command has already chosen its host. */
export const isEditable = ({ preview }: Approval) => preview.kind !== "connection";
