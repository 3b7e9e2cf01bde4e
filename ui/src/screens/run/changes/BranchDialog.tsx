import type { KeyboardEvent } from "react";
import type { BranchOutlook, FileChange, MadeBranch } from "@/api/generated";
import { refreshReview, useCommand } from "@/api/queries";
import { TextArea, TextField } from "@/components/Field";
import { FormDialog } from "@/components/FormDialog";
import { ProblemNotice } from "@/components/Notice";
import { submitsForm } from "@/lib/keys";
import { plural, t } from "@/lib/text";
import { useDraft } from "@/lib/useDraft";
import type { Choice } from "./useChoice";

export const branchVerb = ({ made }: BranchOutlook) =>
  made ? t("Add to branch") : t("Create branch");

type Props = {
  run: string;
  outlook: BranchOutlook;
  files: FileChange[];
  choice: Choice;
  hasApplied: boolean;
  onMade: (made: MadeBranch) => void;
  onClose: () => void;
};

export function BranchDialog({ run, outlook, files, choice, hasApplied, onMade, onClose }: Props) {
  const [typed, setTyped] = useDraft<{ name?: string; message?: string }>(`branch:${run}`, {});
  const { name = outlook.name, message = outlook.message } = typed;
  const create = useCommand("create_branch", (made) => {
    setTyped({});
    onMade(made);
    onClose();
    return refreshReview(run);
  });

  const isOwn = name.trim() === outlook.made?.name;
  const isNews = (file: FileChange) => !(isOwn && file.on_branch);
  const taken = choice.chosen.filter(isNews);
  const inPart = taken.filter(choice.partOf).length;
  const leftOut = files.filter(isNews).length - taken.length;
  const commits = describeCommit(taken.length, inPart, hasApplied);

  return (
    <FormDialog
      title={branchVerb(outlook)}
      verb={t("Commit")}
      isBusy={create.isPending}
      onSubmit={() =>
        create.mutate({ run, files: choice.reviewed(choice.chosen), name: name.trim(), message })
      }
      onClose={onClose}
    >
      <TextField
        label={t("Branch")}
        required
        value={name}
        onValue={(value) => setTyped({ ...typed, name: value })}
        onKeyDown={submitOnChord}
      />
      <TextArea
        label={t("Commit message")}
        required
        rows={6}
        value={message}
        onValue={(value) => setTyped({ ...typed, message: value })}
        onKeyDown={submitOnChord}
      />
      <p className="small muted">
        {commits && `${commits} `}
        {leftOut > 0 &&
          `${plural(leftOut, "Leaves out {{count}} unticked file.", "Leaves out {{count}} unticked files.")} `}
        {t("Your files, and the branch that you are on, stay as they are.")}
      </p>
      <ProblemNotice problem={create.error} />
    </FormDialog>
  );
}

function describeCommit(total: number, inPart: number, hasApplied: boolean): string {
  if (total === 0) return hasApplied ? t("Commits what this run has applied.") : "";
  const files =
    inPart > 0
      ? plural(
          total,
          "{{count}} file ({{inPart}} in part)",
          "{{count}} files ({{inPart}} in part)",
          { inPart },
        )
      : plural(total, "{{count}} file", "{{count}} files");
  return hasApplied
    ? t("Commits {{files}} and what this run has applied.", { files })
    : t("Commits {{files}}.", { files });
}

function submitOnChord(event: KeyboardEvent<HTMLInputElement | HTMLTextAreaElement>) {
  if (!submitsForm(event.nativeEvent)) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}
