import { refreshReview, useCommand } from "@/api/queries";
import { Button } from "@/components/Button";
import { TextField } from "@/components/Field";
import { ProblemNotice } from "@/components/Notice";
import { VisibleCode, VisibleText } from "@/components/VisibleText";
import { plural, t } from "@/lib/text";
import { useDraft } from "@/lib/useDraft";
import { isWritten, toSend } from "./comments";
import { useComments } from "./useComments";
import "./Comments.css";

/** Lists every comment, also those whose file has left the review. */
export function CommentBar({ run }: { run: string }) {
  const { comments, remove, forget } = useComments(run);
  const [note, setNote] = useDraft(`review-note:${run}`, "");
  const send = useCommand("send_review", (_, sent) => {
    forget(sent.comments);
    setNote((current) => (current === sent.note ? "" : current));
    return refreshReview(run);
  });

  const written = comments.filter(isWritten);
  if (written.length === 0) return null;
  const files = new Set(written.map(({ path }) => path));
  return (
    <section className="comment-bar stack-tight" aria-label={t("Unsent comments")}>
      <ProblemNotice problem={send.error} />
      <div className="spread">
        <details>
          <summary>
            {t("Unsent comments")}{" "}
            <span className="muted">
              {note.trim() === ""
                ? plural(files.size, "on {{count}} file", "on {{count}} files")
                : plural(
                    files.size,
                    "on {{count}} file, with a note",
                    "on {{count}} files, with a note",
                  )}
            </span>
          </summary>
          <div className="comment-list stack-tight">
            <ul className="plain-list stack-tight">
              {written.map(({ id, path, line, quote, text }) => (
                <li key={id}>
                  <p className="small muted truncate">
                    <VisibleCode text={`${path}:${line}`} /> <VisibleCode text={quote} />
                  </p>
                  <div className="row">
                    <p className="comment-text">
                      <VisibleText text={text} />
                    </p>
                    <Button variant="quiet" onClick={() => remove(id)}>
                      {t("Remove")}
                    </Button>
                  </div>
                </li>
              ))}
            </ul>
            <TextField label={t("Note on the whole review")} value={note} onValue={setNote} />
          </div>
        </details>
        <Button
          variant="primary"
          disabled={send.isPending}
          onClick={() => send.mutate({ run, comments: toSend(comments), note })}
        >
          {plural(written.length, "Send {{count}} comment", "Send {{count}} comments")}
        </Button>
      </div>
    </section>
  );
}
