import type { Comment } from "@/api/generated";
import type { DiffLine } from "@/lib/diff";
import { placeOf } from "@/lib/diffRows";
import { fingerprint } from "@/lib/fingerprint";
import { seemsSecret } from "@/lib/secrets";

/** Enough to find the line by. A minified file is all one line. */
const MOST_QUOTED = 500;

/** `id` names the line and its text, so a comment never shows under another line's words. */
export type CommentDraft = Comment & { id: string };

/** An empty comment on the line, unless it is a header or a remark. */
export function blankOn(path: string, line: DiffLine): CommentDraft | undefined {
  const place = placeOf(line);
  if (!place) return undefined;
  const id = `${fingerprint(path)} ${place.side} ${place.line} ${fingerprint(line.text)}`;
  // Half of a surrogate pair is no text that the engine could read.
  const quote = line.text.slice(0, MOST_QUOTED).replace(/[\ud800-\udbff]$/, "");
  return { id, path, ...place, quote, text: "" };
}

export const isWritten = ({ text }: CommentDraft) => text.trim() !== "";

/** Adds the comment unless its line has one, and drops those that were left empty. */
export function begin(comments: CommentDraft[], blank: CommentDraft): CommentDraft[] {
  const written = comments.filter(isWritten);
  return written.some(({ id }) => id === blank.id) ? written : [...written, blank];
}

/** In the order of reading. */
export function toSend(comments: CommentDraft[]): Comment[] {
  return comments
    .filter(isWritten)
    .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
    .map(({ id: _id, ...comment }) => comment);
}

/** What was added or reworded while the others were being sent stays. */
export function withoutSent(comments: CommentDraft[], sent: Comment[]): CommentDraft[] {
  const nameOf = ({ path, side, line, text }: Comment) => JSON.stringify([path, side, line, text]);
  const gone = new Set(sent.map(nameOf));
  return comments.filter((comment) => !gone.has(nameOf(comment)));
}

/**
 * What may be written to disk. One line that seems to hold a key would keep the whole draft from
 * being stored, so such a comment is stored without its quote, or else not at all.
 */
export function storable(comments: CommentDraft[]): CommentDraft[] {
  const isHarmless = (comment: CommentDraft) =>
    !seemsSecret(JSON.stringify(comment).replace(/\\[nrt]/g, " "));
  return comments
    .filter(isWritten)
    .flatMap((comment) => [comment, { ...comment, quote: "" }].find(isHarmless) ?? []);
}
