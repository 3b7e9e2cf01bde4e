import type { Live, Step } from "@/api/generated";
import { VisibleText } from "@/components/VisibleText";
import { engineText } from "@/lib/engineText";
import "./LiveActivity.css";

const SHOWN_LINES = 6;

export function LiveActivity({ step, live }: { step: Step; live: Live }) {
  if (live.progress) {
    const progress = engineText(live.progress);
    return (
      <div className="step-extra live-progress small muted">
        <span className="truncate">{progress}</span>
        {live.fraction !== null && (
          <progress className="live-bar" aria-label={progress} value={live.fraction} />
        )}
      </div>
    );
  }
  const stream = (step.kind === "tool" ? live.output : live.text || live.thinking).trimEnd();
  if (!stream) return null;

  const lines = stream.split(/\r\n?|\n/);
  const omission = lines.length > SHOWN_LINES ? "…\n" : "";
  return (
    <pre className="step-extra live-output framed">
      <VisibleText text={omission + lines.slice(-SHOWN_LINES).join("\n")} />
    </pre>
  );
}
