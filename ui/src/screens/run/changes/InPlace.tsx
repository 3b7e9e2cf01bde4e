import { FolderPen } from "lucide-react";
import { EmptyState } from "../../../components/EmptyState";
import { VisibleCode } from "../../../components/VisibleText";

export function InPlace({ folder }: { folder: string }) {
  return (
    <EmptyState icon={FolderPen} title="Nothing to apply or undo">
      This run works directly on the files in <VisibleCode text={folder} />. Each change takes
      effect at once, and Paddock keeps no copy.
    </EmptyState>
  );
}
