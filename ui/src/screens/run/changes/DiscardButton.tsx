import type { Review, RunSummary } from "@/api/generated";
import { Button } from "@/components/Button";
import { Confirm } from "@/components/Confirm";
import { describeUnapplied } from "@/features/runs/status";

type Props = { run: RunSummary; review: Review; disabled: boolean; onDiscard: () => void };

export function DiscardButton({ run, review, disabled, onDiscard }: Props) {
  const unapplied = describeUnapplied(review.files.length, run.ignored_paths);
  const undo = review.can_undo ? ", and what you applied earlier can no longer be undone" : "";
  const branch = run.branch ? " The branch is kept." : "";
  return (
    <Confirm
      title="Discard the changes?"
      consequence={
        `The working copy is deleted, with ${unapplied} that you have not applied. ` +
        `Your folder stays as it is${undo}.${branch}`
      }
      verb="Discard changes"
      onConfirm={onDiscard}
    >
      <Button disabled={disabled}>Discard</Button>
    </Confirm>
  );
}
