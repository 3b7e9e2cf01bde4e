import {
  Code,
  FileDiff,
  FilePen,
  Globe,
  type LucideIcon,
  MessageCircleQuestion,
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
  changes: FileDiff,
  connection: Globe,
  question: MessageCircleQuestion,
  arguments: Wrench,
  mcp: Plug,
};

export function ApprovalIcon({ approval }: { approval: Approval }) {
  const Icon = approval.tool_kind === "install" ? PackagePlus : ICONS[approval.preview.kind];
  return <Icon className="approval-icon muted" size={17} />;
}
