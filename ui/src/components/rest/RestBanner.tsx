import type { Pause, RunSummary } from "../../api/generated";
import { useCommand, useOverview } from "../../api/queries";
import { askForComposer, focusComposer } from "../../lib/composerFocus";
import { count, money } from "../../lib/format";
import { visible } from "../../lib/hiddenCharacters";
import { navigate, pageHref, runHref } from "../../lib/route";
import { PAUSE_TITLES } from "../../lib/status";
import { useNow } from "../../lib/useNow";
import { Button } from "../Button";
import { CodeBlock } from "../CodeBlock";
import { Notice, ProblemNotice } from "../Notice";
import { ImageWayOut } from "./ImageWayOut";
import { LostCall } from "./LostCall";
import { explainPeriodBudget } from "./periodBudget";
import { RepeatedCalls } from "./RepeatedCalls";
import { PriceForm, RaiseBudgetForm } from "./ResumeForms";

/** Why a run has paused or failed, and the way to go on. */
export function RestBanner({ run }: { run: RunSummary }) {
  const resume = useCommand("resume_run");
  const { ending } = run;
  const resumeButton = (label: string) => (
    <Button
      variant="primary"
      disabled={resume.isPending}
      onClick={() => resume.mutate({ run: run.id, budget: null })}
    >
      {label}
    </Button>
  );

  if (ending?.kind === "failed") {
    const { code } = ending.problem;
    const lacksContainer =
      run.setup.place.kind === "docker" &&
      run.activity === "preparing" &&
      (code === "docker" || code === "sandbox");
    const isNewProblem = resume.error?.message !== ending.problem.message;
    return (
      <div className="stack-tight" data-banner="failed">
        <ProblemNotice
          problem={ending.problem}
          action={
            <div className="actions">
              {resumeButton("Try again")}
              {lacksContainer && <ImageWayOut run={run} />}
            </div>
          }
        />
        {isNewProblem && <ProblemNotice problem={resume.error} />}
        {!isNewProblem && (
          <p className="small muted" role="status">
            It was tried again, and failed for the same reason.
          </p>
        )}
      </div>
    );
  }
  if (ending?.kind !== "paused") return null;

  const { pause } = ending;
  const needsInput = pause.reason === "budget" || pause.reason === "unknown_price";
  const isOverPeriod = pause.reason === "day_budget" || pause.reason === "month_budget";
  const isStuck = pause.reason === "loop" || pause.reason === "steering";
  return (
    <div className="stack-tight" data-banner={pause.reason}>
      <Notice
        tone="amber"
        title={PAUSE_TITLES[pause.reason]}
        action={
          !needsInput && (
            <div className="actions">
              {resumeButton("Resume")}
              {isOverPeriod && (
                <Button onClick={() => navigate(pageHref("settings"))}>Change the budget</Button>
              )}
              {isStuck && <Button onClick={() => writeMessage(run.id)}>Write a message</Button>}
            </div>
          )
        }
      >
        <p>
          <Explanation run={run} pause={pause} />
        </p>
        {pause.reason === "budget" && (
          <RaiseBudgetForm key={pause.needed_usd} run={run} neededUsd={pause.needed_usd} />
        )}
        {pause.reason === "unknown_price" && <PriceForm run={run} />}
        {pause.reason === "unknown_outcome" && <LostCall run={run} tool={pause.tool} />}
        {pause.reason === "loop" && <RepeatedCalls calls={pause.calls} />}
        {pause.reason === "steering" && (
          <CodeBlock label="The last guidance" text={pause.guidance} />
        )}
      </Notice>
      <ProblemNotice problem={resume.error} />
    </div>
  );
}

function writeMessage(run: string) {
  if (focusComposer()) return;
  askForComposer(run);
  navigate(runHref(run));
}

function PeriodBudget({
  period,
  limit,
  at,
}: {
  period: "day" | "month";
  limit: number;
  at: string;
}) {
  const { data: overview } = useOverview();
  const now = useNow();
  if (!overview) return null;
  const standing =
    period === "day"
      ? { limit: overview.day_budget_usd, spent: overview.spent_today_usd }
      : { limit: overview.month_budget_usd, spent: overview.spent_this_month_usd };
  return explainPeriodBudget(period, { limit, at: new Date(at) }, standing, new Date(now));
}

function Explanation({ run, pause }: { run: RunSummary; pause: Pause }) {
  switch (pause.reason) {
    case "budget":
      return `The next step needs a total of ${money(pause.needed_usd)}. Nothing is spent until you raise the budget.`;
    case "day_budget":
      return <PeriodBudget period="day" limit={pause.limit_usd} at={run.updated_at} />;
    case "month_budget":
      return <PeriodBudget period="month" limit={pause.limit_usd} at={run.updated_at} />;
    case "loop":
      return `The agent made ${pause.calls.length === 1 ? "this call" : "these calls"} ${count(pause.repeats, "time")} with the same results. Let it go on, or tell it what to do instead.`;
    case "steering":
      return "The agent was corrected several times in a row, last with the guidance below. Let it try again, or tell it what to do instead.";
    case "unknown_price":
      return `Paddock needs the price of “${visible(pause.model)}” to keep to the budget, in US dollars per million tokens. Zero is valid for a model that costs nothing.`;
    case "step_limit":
      return `The agent has taken ${count(pause.steps, "step")}. Check that it is getting somewhere before it goes on.`;
    case "unknown_outcome":
      return `Paddock ended while ${visible(pause.tool)} was running. The call may have had effects, and Paddock will not repeat it.`;
    case "interrupted":
      return "Paddock ended while this run was going. It can go on from its last step.";
    case "answered":
      return "The request was answered while the run was not going.";
  }
}
