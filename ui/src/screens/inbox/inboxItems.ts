import type { Approval, Overview, RunSummary } from "@/api/generated";
import { endpointsOf } from "@/features/approval/endpoints";
import type { Question } from "@/features/approval/questions";
import { describeStatus, pausedRuns } from "@/features/runs/status";

/** An approval, or without one a paused run. */
export type InboxItem = {
  id: string;
  subject: string;
  run?: RunSummary;
  approval?: Approval;
  isGone?: boolean;
};

function subjectOf({ preview, tool }: Approval): string {
  switch (preview.kind) {
    case "command":
      return preview.command;
    case "code":
      return `${tool} ${preview.code}`;
    case "connection":
      return `${tool} ${endpointsOf(preview).join(", ")}`;
    case "change":
      return `${tool} ${preview.path}`;
    case "changes": {
      const paths = preview.files.slice(0, preview.asked).map(({ path }) => path);
      return `${tool} ${paths.join(", ")}`;
    }
    case "question":
      return preview.question.replace(/\s+/g, " ");
    default:
      return tool;
  }
}

export function inboxItems(overview: Overview, questions: Question[]): InboxItem[] {
  return [
    ...questions.map(({ approval, isGone }) => ({
      id: approval.id,
      subject: subjectOf(approval),
      run: [...overview.active, ...overview.recent].find(({ id }) => id === approval.run),
      approval,
      isGone,
    })),
    ...pausedRuns(overview).map((run) => ({ id: run.id, subject: describeStatus(run).words, run })),
  ];
}
