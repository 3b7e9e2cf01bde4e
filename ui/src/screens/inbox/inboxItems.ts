import type { Approval, Overview, RunSummary } from "@/api/generated";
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
  if (preview.kind === "command") return preview.command;
  if (preview.kind === "code") return `${tool} ${preview.code}`;
  if (preview.kind === "connection") return `${tool} ${preview.host}:${preview.port}`;
  return preview.kind === "change" ? `${tool} ${preview.path}` : tool;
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
