import type { NextStep } from "@/api/generated";
import { Button } from "@/components/Button";
import { Notice } from "@/components/Notice";
import { navigate, runHref } from "@/lib/route";

type Props = { run: string; next: NextStep[]; onStep: (index: number) => void };

/** Answering and resuming are left out, since the cards and the banner offer them on every tab. */
export function NextSteps({ run, next, onStep }: Props) {
  const shown = next.filter(({ kind }) => kind === "check" || kind === "review");
  if (shown.length === 0) return null;
  return (
    <section className="stack-tight" aria-label="What to do next">
      {shown.map(({ kind, text, step }) =>
        kind === "review" ? (
          <Notice
            key={text}
            tone="blue"
            title={text}
            action={
              <Button variant="primary" onClick={() => navigate(runHref(run, "changes"))}>
                Review changes
              </Button>
            }
          />
        ) : (
          <Notice
            key={text}
            tone="amber"
            title={text}
            action={step !== null && <Button onClick={() => onStep(step)}>Show the failure</Button>}
          />
        ),
      )}
    </section>
  );
}
