import * as Tabs from "@radix-ui/react-tabs";
import { memo } from "react";
import type { ChangeCount } from "../../api/generated";
import { LineCounts } from "../../components/Marks";
import { Segmented } from "../../components/Segmented";
import { GRAINS, type Grain } from "./timeline/Timeline";
import "../../components/Tabs.css";

type Props = ChangeCount & { grain?: Grain; onGrain: (grain: Grain) => void };

export const RunTabs = memo(function RunTabs({ files, added, removed, grain, onGrain }: Props) {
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
      {grain && (
        <Segmented label="Level of detail" options={GRAINS} value={grain} onValue={onGrain} />
      )}
    </div>
  );
});
