import { useState } from "react";
import type { RunView } from "@/api/generated";
import { useCommand } from "@/api/queries";
import { Button } from "@/components/Button";
import { ProblemNotice } from "@/components/Notice";
import { ScrollBox } from "@/components/ScrollBox";
import { engineText } from "@/lib/engineText";
import { t } from "@/lib/text";
import { useVirtualRows } from "@/lib/useVirtualRows";
import type { Selecting } from "../selection";
import { AgentMessage, PlainMessage, ToolCall } from "./Messages";
import "./Conversation.css";

export function Conversation({ view, onSelect }: Selecting & { view: RunView }) {
  const { chat, steps, live, queued, summary } = view;
  // Kept here, since a message that is read meanwhile leaves its row before the refusal comes.
  const withdraw = useCommand("withdraw_message");
  const [focusedRow, setFocusedRow] = useState<number>();
  // The row after the log's last entry holds what is not in the log yet.
  const { scroller, contentProps, rows } = useVirtualRows({
    count: chat.length + 1,
    rowHeight: () => 56,
    followEnd: true,
    kept: focusedRow,
  });
  const isReplying =
    summary.status === "running" &&
    steps.at(-1)?.kind === "model" &&
    steps.at(-1)?.state === "running";

  const doing = isReplying ? t("Thinking…") : t("Working…");

  function entryAt(index: number) {
    const entry = chat[index];
    if (!entry) {
      return (
        <>
          {isReplying && <AgentMessage text={live.text} thinking={live.thinking} />}
          {summary.status === "running" && !live.text && (
            <p className="chat-status muted">
              {live.progress === null ? doing : engineText(live.progress)}
            </p>
          )}
          {queued.map(({ id, text }) => (
            <PlainMessage
              key={id}
              speaker="user"
              text={text}
              onWithdraw={() => withdraw.mutate({ run: summary.id, id })}
            />
          ))}
          <ProblemNotice
            problem={withdraw.error}
            action={<Button onClick={withdraw.reset}>{t("Dismiss")}</Button>}
          />
        </>
      );
    }
    if (entry.speaker === "agent")
      return <AgentMessage text={entry.text} thinking={entry.thinking} />;
    if (entry.speaker !== "tool") return <PlainMessage speaker={entry.speaker} text={entry.text} />;
    const step = steps[entry.step ?? -1];
    return step && <ToolCall step={step} onSelect={onSelect} />;
  }

  return (
    <ScrollBox
      label={t("Messages")}
      className="chat scroll-pane"
      ref={scroller}
      onFocus={({ target }) => setFocusedRow(rowOf(target))}
      onBlur={({ relatedTarget }) => setFocusedRow(rowOf(relatedTarget))}
    >
      <div {...contentProps}>
        {rows.map(({ index, props }) => (
          <div key={index} className="chat-row" {...props}>
            {entryAt(index)}
          </div>
        ))}
      </div>
    </ScrollBox>
  );
}

function rowOf(element: Element | null): number | undefined {
  const row = element?.closest<HTMLElement>(".chat-row");
  return row ? Number(row.dataset.index) : undefined;
}
