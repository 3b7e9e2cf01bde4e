import type { Pause, RepeatedCall, RunSummary } from "@/api/generated";
import { useCommand, useSettings } from "@/api/queries";
import { Button } from "@/components/Button";
import { CodeBlock } from "@/components/CodeBlock";
import { Notice, ProblemNotice } from "@/components/Notice";
import { ScrollBox } from "@/components/ScrollBox";
import { VisibleText } from "@/components/VisibleText";
import { hasImage, isConnected } from "@/features/sandbox/places";
import { rich } from "@/lib/richText";
import { navigate, pageHref, runHref } from "@/lib/route";
import { t } from "@/lib/text";
import { askForComposer, focusComposer } from "../runs/composerFocus";
import { PAUSE_TITLES } from "../runs/status";
import { useTour } from "../tour/useTour";
import { lacksModel } from "./lacksModel";
import { PauseExplanation } from "./PauseExplanation";
import { AnotherModelForm, PriceForm, RaiseBudgetForm } from "./ResumeForms";
import { useResume } from "./useResume";
import "./ResumeBanner.css";

const HELPED_BY_A_MESSAGE: Pause["reason"][] = [
  "loop",
  "steering",
  "cut_off",
  "no_answer",
  "filtered",
];

/** Why a run has paused or failed, and the way to go on. */
export function ResumeBanner({ run }: { run: RunSummary }) {
  return isConnected(run.setup.place) ? <ConnectedEnding run={run} /> : <Resumable run={run} />;
}

/** Paddock cannot resume an agent that it does not drive. */
function ConnectedEnding({ run }: { run: RunSummary }) {
  const stop = useCommand("stop_run");
  const { ending } = run;
  if (ending?.kind === "failed") return <ProblemNotice problem={ending.problem} />;
  if (ending?.kind !== "paused") return null;
  return (
    <Notice
      tone="amber"
      title={PAUSE_TITLES[ending.pause.reason]}
      action={<Button onClick={() => stop.mutate({ run: run.id })}>{t("Stop the run")}</Button>}
    >
      <p>{t("It goes on with your next prompt to the agent.")}</p>
      <ProblemNotice problem={stop.error} />
    </Notice>
  );
}

function Resumable({ run }: { run: RunSummary }) {
  const resume = useResume(run.id);
  const { data: settings } = useSettings();
  // Every other way to resume would be refused, so this one takes their place.
  const anotherModel = settings && lacksModel(run.setup, settings) && (
    <AnotherModelForm run={run} models={settings.models} />
  );
  const { ending } = run;
  const resumeButton = (label: string) => (
    <Button variant="primary" disabled={resume.isPending} onClick={() => resume.start()}>
      {label}
    </Button>
  );

  if (ending?.kind === "failed") {
    const { code } = ending.problem;
    const lacksContainer =
      hasImage(run.setup.place) &&
      run.activity === "preparing" &&
      (code === "docker" || code === "sandbox");
    const isNewProblem = resume.error?.message !== ending.problem.message;
    return (
      <div className="stack-tight" data-banner="failed">
        <ProblemNotice
          problem={ending.problem}
          action={
            !anotherModel && (
              <div className="actions">
                {resumeButton(t("Try again"))}
                {lacksContainer && <ImageRemedy run={run} />}
              </div>
            )
          }
        />
        {anotherModel || (isNewProblem && <ProblemNotice problem={resume.error} />)}
        {!isNewProblem && (
          <p className="small muted" role="status">
            {t("It was tried again, and failed for the same reason.")}
          </p>
        )}
      </div>
    );
  }
  if (ending?.kind !== "paused") return null;

  const { pause } = ending;
  const needsInput = pause.reason === "budget" || pause.reason === "unknown_price";
  const isOverPeriod = pause.reason === "day_budget" || pause.reason === "month_budget";
  const isStuck = HELPED_BY_A_MESSAGE.includes(pause.reason);
  return (
    <div className="stack-tight" data-banner={pause.reason}>
      <Notice
        tone="amber"
        title={PAUSE_TITLES[pause.reason]}
        action={
          !needsInput &&
          !anotherModel && (
            <div className="actions">
              {resumeButton(t("Resume"))}
              {isOverPeriod && (
                <Button onClick={() => navigate(pageHref("settings"))}>
                  {t("Change the budget")}
                </Button>
              )}
              {isStuck && (
                <Button onClick={() => writeMessage(run.id)}>{t("Write a message")}</Button>
              )}
            </div>
          )
        }
      >
        <p>
          <PauseExplanation run={run} pause={pause} />
        </p>
        {pause.reason === "budget" && !anotherModel && (
          <RaiseBudgetForm key={pause.needed_usd} run={run} neededUsd={pause.needed_usd} />
        )}
        {pause.reason === "unknown_price" && !anotherModel && <PriceForm run={run} />}
        {pause.reason === "unknown_outcome" && pause.subject && (
          <CodeBlock label={t("The call")} text={pause.subject} />
        )}
        {pause.reason === "loop" && <RepeatedCalls calls={pause.calls} />}
        {pause.reason === "steering" && (
          <CodeBlock label={t("The last guidance")} text={pause.guidance} />
        )}
      </Notice>
      {anotherModel || <ProblemNotice problem={resume.error} />}
    </div>
  );
}

function writeMessage(run: string) {
  if (focusComposer()) return;
  askForComposer(run);
  navigate(runHref(run));
}

/** For a run whose container did not start, as when its image cannot be downloaded. */
function ImageRemedy({ run }: { run: RunSummary }) {
  const tour = useTour();
  if (!run.setup.tour)
    return (
      <Button onClick={() => navigate(runHref(run.id, "sandbox"))}>
        {t("Choose another image")}
      </Button>
    );
  return (
    <>
      <Button disabled={tour.isPending} onClick={tour.startVirtual}>
        {t("Use the virtual shell")}
      </Button>
      <ProblemNotice problem={tour.error} />
    </>
  );
}

function RepeatedCalls({ calls }: { calls: RepeatedCall[] }) {
  return (
    <ScrollBox label={t("Repeated calls")} className="repeated-calls framed stack-tight mono">
      {calls.map(({ tool, input, result }, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a cycle may hold the same call twice
        <div key={place}>
          <p>
            <strong>
              <VisibleText text={tool} />
            </strong>{" "}
            <VisibleText text={input} />
          </p>
          <p className="muted">
            {rich("Result: {{result}}", { result: <VisibleText text={result} /> })}
          </p>
        </div>
      ))}
    </ScrollBox>
  );
}
