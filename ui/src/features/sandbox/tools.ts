import type { Approval, Place, Step } from "../../api/generated";
import { visible } from "../../lib/hiddenCharacters";
import { folderInPlace, placeName } from "./places";

const WRITING_TOOLS = [
  "write_file",
  "write_draft",
  "edit_file",
  "delete_file",
  "sandbox_file_editor",
  "sandbox_bash",
  "run_python",
];
const SANDBOX_TOOLS = ["read_file", "list_files", "search_files", ...WRITING_TOOLS];
const WEB_TOOLS = ["fetch_url", "web_search"];

/** Only a tool that is known to run in the sandbox is said to. */
export function whereItRuns(tool: string, place?: Place): string {
  if (SANDBOX_TOOLS.includes(tool)) return place ? describeSandbox(place) : "This run's sandbox";
  if (tool === "install_packages")
    return "A container, as root. The sandbox then restarts, which ends its processes";
  if (tool.startsWith("mcp__")) return "The MCP server, with all the access that it has";
  if (WEB_TOOLS.includes(tool)) return "This computer: it is sent from outside the sandbox";
  return "The tool's own code, which the sandbox may not contain";
}

function describeSandbox(place: Place): string {
  const folder = folderInPlace(place);
  const files =
    folder === null ? "on a working copy" : `directly in ${visible(folder)}, with no undo`;
  return `This run's ${placeName(place)}, ${files}`;
}

export const canBeRewound = (tool: string, place: Place) =>
  WRITING_TOOLS.includes(tool) && folderInPlace(place) === null;

export const isConnection = (step: Step) => step.title === "network_connect";

/** A running command has already chosen its host. */
export const isEditable = ({ preview }: Approval) => preview.kind !== "connection";
