import type { Approval, Place, Step, ToolKind } from "@/api/generated";
import { visible } from "@/lib/hiddenCharacters";
import { t } from "@/lib/text";
import { folderInPlace, isConnected, placeName } from "./places";

const WRITING_KINDS: (ToolKind | undefined)[] = [
  "write",
  "draft",
  "edit",
  "delete",
  "editor",
  "shell",
  "code",
  "plugin_command",
];

/** Only a tool that is known to run in the sandbox is said to. */
export function whereItRuns(kind?: ToolKind, place?: Place): string {
  if (place && isConnected(place)) return t("This computer, as you, with no sandbox and no undo");
  switch (kind) {
    case "install":
      return t("A container, as root. The sandbox then restarts, which ends its processes");
    case "mcp":
      return t("The MCP server, with all the access that it has");
    case "fetch":
    case "web_search":
      return t("This computer: it is sent from outside the sandbox");
    case "question":
    case "plan":
      return t("Paddock itself, which only shows it to you");
    case "internal":
      return t("The agent itself");
    case "lookup":
    case "other":
    case undefined:
      return t("The tool's own code, which the sandbox may not contain");
    default:
      return place ? describeSandbox(place) : t("This run's sandbox");
  }
}

function describeSandbox(place: Place): string {
  const folder = folderInPlace(place);
  const sandbox = placeName(place);
  return folder === null
    ? t("This run's {{sandbox}}, on a working copy", { sandbox })
    : t("This run's {{sandbox}}, directly in {{folder}}, with no undo", {
        sandbox,
        folder: visible(folder),
      });
}

export const canBeRewound = (kind: ToolKind | undefined, place: Place) =>
  WRITING_KINDS.includes(kind) && folderInPlace(place) === null;

export const isConnection = (step: Step) => step.tool_kind === "connection";

/** What a call does or did. Only policy and a person judge it, and nothing is run for it. */
export const isEffect = (step: Step) => isConnection(step) || step.tool_kind === "change";

/**
 * Whether it asks about a call that has yet to run, and so may be edited or approved with others.
 * A running command has already chosen its host, and changes are already made.
 */
export const isPlainCall = ({ preview: { kind } }: Approval) =>
  kind !== "connection" && kind !== "changes" && kind !== "question";
