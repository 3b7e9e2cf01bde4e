import { Trash2 } from "lucide-react";
import type { RunSummary } from "../../api/generated";
import { Confirm } from "../../components/Confirm";
import { IconButton } from "../../components/IconButton";
import { describeUnapplied } from "./unapplied";

export function DeleteRun({ run, onDelete }: { run: RunSummary; onDelete: () => void }) {
  const lost = describeUnapplied(run.changes.files, run.ignored_paths);
  const unapplied = lost && `, with ${lost} that you have not applied`;
  return (
    <Confirm
      title="Delete this run?"
      verb="Delete run"
      onConfirm={onDelete}
      consequence={`Its log and its working copy are removed for good${unapplied}. Your folder is not touched, and what it cost still counts towards budgets.`}
    >
      <IconButton icon={Trash2} label="Delete" />
    </Confirm>
  );
}
