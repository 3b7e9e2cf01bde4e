import type { Approval } from "../../api/generated";
import { visible } from "../../lib/hiddenCharacters";

const CHANGE_TITLES = {
  added: "Create a file?",
  modified: "Change a file?",
  deleted: "Delete a file?",
};

export function approvalTitle({ preview, tool }: Approval): string {
  switch (preview.kind) {
    case "command":
      return "Run a shell command?";
    case "code":
      return "Run Python code?";
    case "connection":
      return "Connect to a host?";
    case "change":
      return CHANGE_TITLES[preview.change];
    case "arguments":
      return tool === "install_packages" ? "Install system packages?" : `Call ${visible(tool)}?`;
    case "mcp":
      return `Call ${visible(tool.replace(`mcp__${preview.server}__`, ""))} on the MCP server ${visible(preview.server)}?`;
  }
}
