import type { Review, RunSummary } from "@/api/generated";
import { Button } from "@/components/Button";
import { Confirm } from "@/components/Confirm";
import { describeUnapplied } from "@/features/runs/status";
import { t } from "@/lib/text";

type Props = { run: RunSummary; review: Review; disabled: boolean; onDiscard: () => void };

export function DiscardButton({ run, review, disabled, onDiscard }: Props) {
  const changes = describeUnapplied(review.files.length, run.ignored_paths);
  return (
    <Confirm
      title={t("Discard the changes?")}
      consequence={[
        t("The working copy is deleted, with {{changes}} that you have not applied.", { changes }),
        review.can_undo
          ? t("Your folder stays as it is, and what you applied earlier can no longer be undone.")
          : t("Your folder stays as it is."),
        run.branch && t("The branch is kept."),
      ]
        .filter(Boolean)
        .join(" ")}
      verb={t("Discard changes")}
      onConfirm={onDiscard}
    >
      <Button disabled={disabled}>{t("Discard")}</Button>
    </Confirm>
  );
}
