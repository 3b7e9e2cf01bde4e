import { FolderPen } from "lucide-react";
import { EmptyState } from "../../../components/EmptyState";
import { VisibleText } from "../../../components/VisibleText";

export function InPlace({ folder }: { folder: string }) {
  return (
    <EmptyState icon={FolderPen} title="Nothing to apply or undo">
      This run works directly on the files in{" "}
      <code>
        <VisibleText text={folder} />
      </code>
      . Each change takes effect at once, and Paddock keeps no copy.
    </EmptyState>
  );
}
