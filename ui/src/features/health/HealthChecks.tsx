import type { CheckName } from "@/api/generated";
import { refresh, useCheckup } from "@/api/queries";
import { Button } from "@/components/Button";
import { Badge } from "@/components/Marks";
import { ProblemNotice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { VisibleText } from "@/components/VisibleText";
import { engineText } from "@/lib/engineText";
import { t } from "@/lib/text";
import "./HealthChecks.css";

export const HEALTH_TONES = { good: "green", limited: "amber", broken: "red" } as const;
const HEALTH_WORDS = { good: t("Ready"), limited: t("Limited"), broken: t("Not ready") };

export function HealthChecks({ title, only }: { title: string; only?: CheckName }) {
  const checkup = useCheckup();
  const checks = checkup.data?.filter((check) => !only || check.name === only);

  return (
    <Section
      title={title}
      action={
        <Button onClick={() => refresh("checkup", "settings")}>
          {checkup.isFetching ? t("Checking…") : t("Check again")}
        </Button>
      }
    >
      <ProblemNotice problem={checkup.error} />
      <ul className="checks plain-list" aria-busy={checkup.isFetching}>
        {checkup.isPending && <li className="check muted">{t("Checking…")}</li>}
        {checks?.map((check) => (
          <li key={check.name} className="check">
            <strong>{engineText(check.name)}</strong>
            <div>
              <p className="muted">
                <VisibleText
                  text={check.health === "good" ? engineText(check.detail) : check.detail}
                />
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
