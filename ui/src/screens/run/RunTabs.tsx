import * as Tabs from "@radix-ui/react-tabs";
import { memo } from "react";
import type { ChangeCount } from "@/api/generated";
import { LineCounts } from "@/components/Marks";
import { Segmented } from "@/components/Segmented";
import { t } from "@/lib/text";
import { LEVELS, type Level } from "./timeline/Timeline";
import "@/components/Tabs.css";

type Props = ChangeCount & { hasDigest: boolean; level?: Level; onLevel: (level: Level) => void };

export const RunTabs = memo(function RunTabs({
  files,
  added,
  removed,
  hasDigest,
  level,
  onLevel,
}: Props) {
  return (
    <div className="run-tabs">
      <Tabs.List className="tab-list" aria-label={t("Views of the run")}>
        {/* It keeps its place, so that the tabs do not move under the pointer when a run ends. */}
        <Tabs.Trigger
          className="tab"
          value="digest"
          disabled={!hasDigest}
          title={hasDigest ? undefined : t("Ready when the run comes to rest")}
        >
          {t("Digest")}
        </Tabs.Trigger>
        <Tabs.Trigger className="tab" value="timeline">
          {t("Timeline")}
        </Tabs.Trigger>
        <Tabs.Trigger className="tab" value="conversation">
          {t("Conversation")}
        </Tabs.Trigger>
        <Tabs.Trigger className="tab" value="changes">
          {t("Changes")} {files > 0 && <LineCounts added={added} removed={removed} />}
        </Tabs.Trigger>
        <Tabs.Trigger className="tab" value="sandbox">
          {t("Sandbox")}
        </Tabs.Trigger>
      </Tabs.List>
      {level && (
        <Segmented label={t("Level of detail")} options={LEVELS} value={level} onValue={onLevel} />
      )}
    </div>
  );
});
