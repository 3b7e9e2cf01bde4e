import * as Tabs from "@radix-ui/react-tabs";
import { memo } from "react";
import type { ChangeCount } from "@/api/generated";
import { LineCounts } from "@/components/Marks";
import { Segmented } from "@/components/Segmented";
import { LEVELS, type Level } from "./timeline/Timeline";
import "@/components/Tabs.css";

type Props = ChangeCount & { level?: Level; onLevel: (level: Level) => void };

export const RunTabs = memo(function RunTabs({ files, added, removed, level, onLevel }: Props) {
  return (
    <div className="run-tabs">
      <Tabs.List className="tab-list" aria-label="Views of the run">
        <Tabs.Trigger className="tab" value="timeline">
          Timeline
        </Tabs.Trigger>
        <Tabs.Trigger className="tab" value="conversation">
          Conversation
        </Tabs.Trigger>
        <Tabs.Trigger className="tab" value="changes">
          Changes {files > 0 && <LineCounts added={added} removed={removed} />}
        </Tabs.Trigger>
        <Tabs.Trigger className="tab" value="sandbox">
          Sandbox
        </Tabs.Trigger>
      </Tabs.List>
      {level && (
        <Segmented label="Level of detail" options={LEVELS} value={level} onValue={onLevel} />
      )}
    </div>
  );
});
