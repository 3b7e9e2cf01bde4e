import { refresh, useCheckup } from "../api/queries";
import { HEALTH_TONES } from "../lib/status";
import { Button } from "./Button";
import { Badge } from "./Marks";
import { ProblemNotice } from "./Notice";
import { Section } from "./Page";
import { VisibleText } from "./VisibleText";
import "./HealthChecks.css";

const HEALTH_WORDS = { good: "Ready", limited: "Limited", broken: "Not ready" };

/** Every check, or `only` the one of that name. */
export function HealthChecks({ title, only }: { title: string; only?: string }) {
  const checkup = useCheckup();
  const checks = checkup.data?.filter((check) => !only || check.name === only);

  function checkAgain() {
    void refresh("checkup");
    void refresh("settings");
  }

  return (
    <Section
      title={title}
      action={
        <Button onClick={checkAgain}>{checkup.isFetching ? "Checking…" : "Check again"}</Button>
      }
    >
      <ProblemNotice problem={checkup.error} />
      <ul className="checks plain-list" aria-busy={checkup.isFetching}>
        {checkup.isPending && <li className="check muted">Checking…</li>}
        {checks?.map((check) => (
          <li key={check.name} className="check" data-check={check.name} data-health={check.health}>
            <strong>{check.name}</strong>
            <div>
              <p className="muted">
                <VisibleText text={check.detail} />
              </p>
              {check.remedy && <p>{check.remedy}</p>}
            </div>
            <Badge tone={HEALTH_TONES[check.health]}>{HEALTH_WORDS[check.health]}</Badge>
          </li>
        ))}
      </ul>
    </Section>
  );
}
