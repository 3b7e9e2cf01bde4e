import { memo, useEffect } from "react";
import type { RunSummary } from "@/api/generated";
import { useCommand } from "@/api/queries";
import { Button } from "@/components/Button";
import { Form } from "@/components/Form";
import { ProblemNotice } from "@/components/Notice";
import { AttachButton } from "@/features/prompt/AttachButton";
import { AttachmentList } from "@/features/prompt/AttachmentList";
import { FileTarget } from "@/features/prompt/FileTarget";
import { PathList } from "@/features/prompt/PathList";
import { useAttachments } from "@/features/prompt/useAttachments";
import { usePathCompletion } from "@/features/prompt/usePathCompletion";
import { focusComposerIfAsked } from "@/features/runs/composerFocus";
import { isGoing } from "@/features/runs/status";
import { sendsMessage } from "@/lib/keys";
import { richPlural } from "@/lib/richText";
import { runHref } from "@/lib/route";
import { t } from "@/lib/text";
import { useDraft } from "@/lib/useDraft";
import "./Composer.css";

const MOST_ROWS = 6;

export const Composer = memo(function Composer({
  run,
  unread,
}: {
  run: RunSummary;
  unread: number;
}) {
  const [text, setText] = useDraft(`message:${run.id}`, "");
  const attachments = useAttachments(run.id, forgetRefusal);
  const completion = usePathCompletion(run.setup.workspace, text);
  // Cleared only once the message is taken, and keeping whatever was typed meanwhile.
  const send = useCommand("send_message", (_, { text: sent, attachments: files }) => {
    setText((current) => (current.startsWith(sent) ? current.slice(sent.length) : current));
    attachments.forget(files);
  });
  useEffect(() => focusComposerIfAsked(run.id), [run.id]);
  const isEmpty = text.trim() === "";

  function forgetRefusal() {
    if (send.isError) send.reset();
  }

  return (
    <Form
      className="stack-tight"
      isBusy={send.isPending || attachments.isReading}
      onSubmit={() =>
        !isEmpty && send.mutate({ run: run.id, text, attachments: attachments.toSend() })
      }
    >
      <ProblemNotice problem={send.error} />
      {unread > 0 && (
        <p className="small muted" role="status">
          {richPlural(
            unread,
            "{{count}} message queued for the agent's next step · <link>See or withdraw</link>",
            "{{count}} messages queued for the agent's next step · <link>See or withdraw</link>",
            { link: (text) => <a href={runHref(run.id, "conversation")}>{text}</a> },
          )}
        </p>
      )}
      <FileTarget attachments={attachments}>
        <AttachmentList attachments={attachments} />
        <PathList completion={completion} />
        <div className="composer">
          <label className="visually-hidden" htmlFor="composer">
            {t("Message")}
          </label>
          <textarea
            id="composer"
            className="composer-text"
            rows={Math.min(MOST_ROWS, Math.max(2, text.split("\n").length))}
            placeholder={
              isGoing(run)
                ? t("Steer the agent. Your message is read before its next step.")
                : t("Send a message, and the agent goes on from here.")
            }
            value={text}
            onChange={(event) => setText(event.target.value)}
            {...completion.field}
            onKeyDown={(event) => {
              completion.field.onKeyDown(event);
              if (event.defaultPrevented || !sendsMessage(event.nativeEvent)) return;
              event.preventDefault();
              event.currentTarget.form?.requestSubmit();
            }}
          />
          <div className="row">
            <AttachButton onFiles={attachments.add} />
            <Button type="submit" disabled={isEmpty || send.isPending}>
              {t("Send")}
            </Button>
          </div>
        </div>
      </FileTarget>
    </Form>
  );
});
