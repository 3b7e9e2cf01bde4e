import type { Pause, RunSummary } from "../../api/generated";
import { useCommand } from "../../api/queries";
import { count, exactMoney, money } from "../../lib/format";
import { visible } from "../../lib/hiddenCharacters";
import { pageHref } from "../../lib/route";
import { PAUSE_TITLES } from "../../lib/status";
import { Button } from "../Button";
import { Notice, ProblemNotice } from "../Notice";
import { PriceForm, RaiseBudgetForm } from "./ResumeForms";

/** Why a run has paused or failed, and the way to go on. */
export function RestBanner({ run }: { run: RunSummary }) {
  const resume = useCommand("resume_run");
  const { ending } = run;
  const resumeButton = (label: string) => (
    <Button variant="primary" disabled={resume.isPending} onClick={() => resume.mutate({ run: run.id, budget: null })}>
      {label}
    </Button>
  );

  if (ending?.kind === "failed") {
    const isNewProblem = resume.error?.message !== ending.problem.message;
    return (
      <div className="stack-tight" data-banner="failed">
        <ProblemNotice problem={ending.problem} action={resumeButton("Try again")} />
        {isNewProblem && <ProblemNotice problem={resume.error} />}
      </div>
    );
  }
  if (ending?.kind !== "paused") return null;

  const { pause } = ending;
  const needsInput = pause.reason === "budget" || pause.reason === "unknown_price";
  return (
    <div className="stack-tight" data-banner={pause.reason}>
      <Notice tone="amber" title={PAUSE_TITLES[pause.reason]} action={!needsInput && resumeButton("Resume")}>
        <p>
          <Explanation pause={pause} />
        </p>
        {pause.reason === "budget" && <RaiseBudgetForm key={pause.needed_usd} run={run} neededUsd={pause.needed_usd} />}
        {pause.reason === "unknown_price" && <PriceForm run={run} />}
      </Notice>
      <ProblemNotice problem={resume.error} />
    </div>
  );
}

function Explanation({ pause }: { pause: Pause }) {
  switch (pause.reason) {
    case "budget":
      return `The next step needs a total of ${money(pause.needed_usd)}. Nothing is spent until you raise the budget.`;
    case "day_budget":
      return (
        <>
          Today's budget of {exactMoney(pause.limit_usd)} is used up. Raise it in{" "}
          <a href={pageHref("settings")}>Settings</a>, or resume tomorrow.
        </>
      );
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
