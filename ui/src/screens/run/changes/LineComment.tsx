import { useEffect, useRef } from "react";
import { Button } from "@/components/Button";
import { TextArea } from "@/components/Field";
import { VisibleCode, VisibleText } from "@/components/VisibleText";
import { goesBack, submitsForm } from "@/lib/keys";
import { rich } from "@/lib/richText";
import { t } from "@/lib/text";
import { useComments } from "./useComments";
import "./Comments.css";

type Props = { run: string; id: string; isStray?: boolean };

/** A stray comment's line is not in the diff that is shown, so it quotes the line itself. */
export function LineComment({ run, id, isStray = false }: Props) {
  const { comments, editing, edit, markFocused, write, finish, remove } = useComments(run);
  const box = useRef<HTMLDivElement>(null);
  const isEdited = editing?.id === id;
  useEffect(() => {
    if (!isEdited || !editing.isNew) return;
    box.current?.querySelector("textarea")?.focus({ preventScroll: true });
    box.current?.scrollIntoView({ block: "nearest" });
    markFocused();
  });

  const comment = comments.find((other) => other.id === id);
  if (!comment) return null;

  function close() {
    // The keyboard goes on from the line, and not from the top of the diff.
    const buttons = box.current?.closest(".diff-row")?.querySelectorAll(".diff-comment") ?? [];
    const button = [...buttons].at(comment?.side === "old" ? 0 : -1);
    if (button instanceof HTMLElement) button.focus({ preventScroll: true });
    finish();
  }

  return (
    <div className="line-comment stack-tight" ref={box}>
      {isStray && (
        <p className="small muted truncate">
          {rich("On line {{line}}, which is not in this diff: {{quote}}", {
            line: comment.line,
            quote: <VisibleCode text={comment.quote} />,
          })}
        </p>
      )}
      {isEdited && (
        <TextArea
          label={t("Comment")}
          rows={2}
          value={comment.text}
          onValue={(text) => write(id, text)}
          onKeyDown={(event) => {
            if (!submitsForm(event.nativeEvent) && !goesBack(event.nativeEvent)) return;
            event.preventDefault();
            close();
          }}
        />
      )}
      <div className="row">
        <p className="comment-text">{!isEdited && <VisibleText text={comment.text} />}</p>
        <Button variant="quiet" onClick={() => remove(id)}>
          {t("Remove")}
        </Button>
        <Button variant="quiet" onClick={isEdited ? close : () => edit(comment)}>
          {isEdited ? t("Done") : t("Edit")}
        </Button>
      </div>
    </div>
  );
}
