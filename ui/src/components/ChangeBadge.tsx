import type { ChangeKind } from "@/api/generated";
import { t } from "@/lib/text";
import { Badge } from "./Marks";

/** Most files are only modified, so that goes without saying. */
export function ChangeBadge({ change }: { change: ChangeKind }) {
  if (change === "modified") return null;
  return change === "added" ? (
    <Badge tone="green">{t("New")}</Badge>
  ) : (
    <Badge tone="red">{t("Deleted")}</Badge>
  );
}
