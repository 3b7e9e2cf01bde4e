import type { ChangeKind } from "@/api/generated";
import { Badge } from "./Marks";

/** Most files are only modified, so that goes without saying. */
export function ChangeBadge({ change }: { change: ChangeKind }) {
  if (change === "modified") return null;
  return change === "added" ? <Badge tone="green">New</Badge> : <Badge tone="red">Deleted</Badge>;
}
