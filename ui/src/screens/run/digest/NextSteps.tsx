import type { NextStep } from "@/api/generated";
import { Button } from "@/components/Button";
import { Notice } from "@/components/Notice";
import { engineText } from "@/lib/engineText";
import { navigate, runHref } from "@/lib/route";
import { t } from "@/lib/text";

type Props = { run: string; next: NextStep[]; onStep: (index: number) => void };

/** Answering and resuming are left out, since the cards and the banner offer them on every tab. */
export function NextSteps({ run, next, onStep }: Props) {
  const shown = next.filter(({ kind }) => kind === "check" || kind === "review");
  if (shown.length === 0) return null;
  return (
    <section className="stack-tight" aria-label={t("What to do next")}>
      {shown.map(({ kind, text, step }) =>
        kind === "review" ? (
          <Notice
            key={text}
            tone="blue"
            title={engineText(text)}
            action={
              <Button variant="primary" onClick={() => navigate(runHref(run, "changes"))}>
                {t("Review changes")}
              </Button>
            }
          />
        ) : (
          <Notice
            key={text}
            tone="amber"
            title={engineText(text)}
            action={
              step !== null && <Button onClick={() => onStep(step)}>{t("Show the failure")}</Button>
            }
          />
        ),
      )}
    </section>
  );
}
