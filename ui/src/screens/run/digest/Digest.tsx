import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { RunSummary } from "@/api/generated";
import { call } from "@/api/transport";
import { Button } from "@/components/Button";
import { QueryProblem } from "@/components/Notice";
import { ScrollBox } from "@/components/ScrollBox";
import { RunCost } from "@/features/runs/RunStatus";
import { isOnBranch } from "@/features/runs/status";
import { plural, t } from "@/lib/text";
import { Markdown } from "../conversation/Markdown";
import { OnBranchNotice } from "../OnBranchNotice";
import { Commands, Denials, FailedCommands, Files, Hosts } from "./DigestLists";
import { NextSteps } from "./NextSteps";
import "./Digest.css";

type Props = { run: RunSummary; onStep: (index: number) => void };

/** What someone who comes back to a run needs to know, the most pressing first. */
export function Digest({ run, onStep }: Props) {
  const query = useQuery({
    queryKey: ["digest", run.id, run.seq],
    queryFn: () => call("digest", { run: run.id }),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
  });
  const { data: digest } = query;
  return (
    <ScrollBox label={t("Digest")} className="scroll-pane">
      <div className="digest stack">
        <QueryProblem query={query} />
        {digest && (
          <>
            <NextSteps run={run.id} next={digest.next} onStep={onStep} />
            {isOnBranch(run) && <OnBranchNotice run={run} />}
            <LastWords text={digest.summary} step={digest.summary_step} onStep={onStep} />
            <FailedCommands failed={digest.failed} onStep={onStep} />
            <Files files={digest.files} run={run} onStep={onStep} />
            <Hosts hosts={digest.hosts} onStep={onStep} />
            <Denials denied={digest.denied} onStep={onStep} />
            <Commands commands={digest.commands} onStep={onStep}>
              {plural(digest.commands.length, "{{count}} command", "{{count}} commands")} ·{" "}
              <RunCost run={run} />
            </Commands>
          </>
        )}
      </div>
    </ScrollBox>
  );
}

function LastWords({
  text,
  step,
  onStep,
}: Pick<Props, "onStep"> & { text: string; step: number | null }) {
  if (!text) return null;
  return (
    <section aria-label={t("The agent's last words")}>
      <div className="spread">
        <h2 className="digest-heading">{t("The agent's last words")}</h2>
        {step !== null && (
          <Button variant="quiet" onClick={() => onStep(step)}>
            {t("Show in the timeline")}
          </Button>
        )}
      </div>
      <ScrollBox label={t("Last words")} className="digest-words">
        <Markdown text={text} />
      </ScrollBox>
    </section>
  );
}
