import { refreshReview, useCommand } from "@/api/queries";
import { Button } from "@/components/Button";
import { TextField } from "@/components/Field";
import { ProblemNotice } from "@/components/Notice";
import { VisibleCode, VisibleText } from "@/components/VisibleText";
import { count } from "@/lib/format";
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
    <section className="comment-bar stack-tight" aria-label="Unsent comments">
      <ProblemNotice problem={send.error} />
      <div className="spread">
        <details>
          <summary>
            Unsent comments{" "}
            <span className="muted">
              on {count(files.size, "file")}
              {note.trim() !== "" && ", with a note"}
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
                      Remove
                    </Button>
                  </div>
                </li>
              ))}
            </ul>
            <TextField label="Note on the whole review" value={note} onValue={setNote} />
          </div>
        </details>
        <Button
          variant="primary"
          disabled={send.isPending}
          onClick={() => send.mutate({ run, comments: toSend(comments), note })}
        >
          Send {count(written.length, "comment")}
        </Button>
      </div>
    </section>
  );
}
