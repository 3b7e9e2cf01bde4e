import { memo } from "react";
import type { Step } from "@/api/generated";
import { Button } from "@/components/Button";
import { VisibleText } from "@/components/VisibleText";
import { STATE_WORDS, stepResult, stepVerdict } from "@/features/runs/stepWords";
import { t } from "@/lib/text";
import { StepMark } from "../StepMark";
import type { Selecting } from "../selection";
import { Markdown } from "./Markdown";

export const AgentMessage = memo(function AgentMessage({
  text,
  thinking,
}: {
  text: string;
  thinking: string;
}) {
  if (!text && !thinking) return null;
  return (
    <article className="chat-agent stack-tight" aria-label={t("Agent")} data-speaker="agent">
      {thinking && (
        <details className="muted">
          <summary className="small">{t("Thinking", { context: "heading" })}</summary>
          <p className="chat-thinking">
            <VisibleText text={thinking} />
          </p>
        </details>
      )}
      {text && <Markdown text={text} />}
    </article>
  );
});

type PlainProps = { speaker: "user" | "paddock"; text: string; onWithdraw?: () => void };

/** Only a message that the agent has yet to read has `onWithdraw`. */
export function PlainMessage({ speaker, text, onWithdraw }: PlainProps) {
  return (
    <article
      className="chat-plain"
      aria-label={speaker === "user" ? t("You") : "Paddock"}
      data-speaker={speaker}
      data-unread={onWithdraw !== undefined}
    >
      {speaker === "paddock" && <p className="small muted">{t("Paddock told the agent")}</p>}
      <p>{text}</p>
      {onWithdraw && (
        <p className="spread small muted">
          {t("Not read yet")}{" "}
          <Button variant="quiet" onClick={onWithdraw}>
            {t("Withdraw")}
          </Button>
        </p>
      )}
    </article>
  );
}

export function ToolCall({ step, onSelect }: Selecting & { step: Step }) {
  const outcome =
    step.state === "waiting" || step.state === "denied"
      ? stepVerdict(step)
      : stepResult(step) || STATE_WORDS[step.state];
  return (
    <button
      className="chat-tool framed row"
      type="button"
      disabled={!onSelect}
      onClick={() => onSelect?.({ kind: "step", index: step.index })}
    >
      <StepMark step={step} />
      <code>{step.title}</code>
      <span className="chat-tool-subject truncate muted">{step.subject}</span>
      <span className="chat-tool-outcome truncate small muted">{outcome}</span>
    </button>
  );
}
