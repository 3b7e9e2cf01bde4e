import type { Comment } from "@/api/generated";
import { useDraft } from "@/lib/useDraft";
import { begin, type CommentDraft, isWritten, storable, withoutSent } from "./comments";

/** `isNew` holds until the field has taken the focus, which it must not take back on a scroll. */
type Editing = { id: string; isNew: boolean };

/** A run's unsent comments, of which one at a time is being edited. */
export function useComments(run: string) {
  const [stored, setStored] = useDraft<CommentDraft[]>(`comments:${run}`, []);
  const [held, setHeld] = useDraft<CommentDraft[] | null>(`comments:${run}`, null, "memory");
  const [editing, setEditing] = useDraft<Editing | null>(`commenting:${run}`, null, "memory");

  function update(change: (comments: CommentDraft[]) => CommentDraft[]) {
    setHeld((current) => {
      const changed = change(current ?? stored);
      setStored(storable(changed));
      return changed;
    });
  }

  return {
    comments: held ?? stored,
    editing,
    edit(comment: CommentDraft) {
      update((all) => begin(all, comment));
      setEditing({ id: comment.id, isNew: true });
    },
    markFocused: () => setEditing((current) => current && { ...current, isNew: false }),
    write: (id: string, text: string) =>
      update((all) => all.map((comment) => (comment.id === id ? { ...comment, text } : comment))),
    finish() {
      update((all) => all.filter(isWritten));
      setEditing(null);
    },
    remove: (id: string) => update((all) => all.filter((comment) => comment.id !== id)),
    forget: (sent: Comment[]) => update((all) => withoutSent(all, sent)),
  };
}
