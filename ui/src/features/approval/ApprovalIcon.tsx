import {
  Code,
  FilePen,
  Globe,
  type LucideIcon,
  PackagePlus,
  Plug,
  Terminal,
  Wrench,
} from "lucide-react";
import type { Approval, Preview } from "@/api/generated";

const ICONS: Record<Preview["kind"], LucideIcon> = {
  command: Terminal,
  code: Code,
  change: FilePen,
  connection: Globe,
  arguments: Wrench,
  mcp: Plug,
};

export function ApprovalIcon({ approval }: { approval: Approval }) {
  const Icon = approval.tool_kind === "install" ? PackagePlus : ICONS[approval.preview.kind];
  return <Icon className="approval-icon muted" size={17} />;
}
