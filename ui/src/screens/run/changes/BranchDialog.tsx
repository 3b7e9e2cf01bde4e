import type { KeyboardEvent } from "react";
import type { BranchOutlook, FileChange, MadeBranch } from "@/api/generated";
import { refreshReview, useCommand } from "@/api/queries";
import { TextArea, TextField } from "@/components/Field";
import { FormDialog } from "@/components/FormDialog";
import { ProblemNotice } from "@/components/Notice";
import { count } from "@/lib/format";
import { submitsForm } from "@/lib/keys";
import { useDraft } from "@/lib/useDraft";
import type { Choice } from "./useChoice";

export const branchVerb = ({ made }: BranchOutlook) => (made ? "Add to branch" : "Create branch");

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
  const contents = [
    taken.length > 0 && count(taken.length, "file") + (inPart > 0 ? ` (${inPart} in part)` : ""),
    hasApplied && "what this run has applied",
  ].filter(Boolean);

  return (
    <FormDialog
      title={branchVerb(outlook)}
      verb="Commit"
      isBusy={create.isPending}
      onSubmit={() =>
        create.mutate({ run, files: choice.reviewed(choice.chosen), name: name.trim(), message })
      }
      onClose={onClose}
    >
      <TextField
        label="Branch"
        required
        value={name}
        onValue={(value) => setTyped({ ...typed, name: value })}
        onKeyDown={submitOnChord}
      />
      <TextArea
        label="Commit message"
        required
        rows={6}
        value={message}
        onValue={(value) => setTyped({ ...typed, message: value })}
        onKeyDown={submitOnChord}
      />
      <p className="small muted">
        {contents.length > 0 && `Commits ${contents.join(" and ")}. `}
        {leftOut > 0 && `Leaves out ${count(leftOut, "unticked file")}. `}
        Your files, and the branch that you are on, stay as they are.
      </p>
      <ProblemNotice problem={create.error} />
    </FormDialog>
  );
}

function submitOnChord(event: KeyboardEvent<HTMLInputElement | HTMLTextAreaElement>) {
  if (!submitsForm(event.nativeEvent)) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}
