import { useMemo } from "react";
import { DiffView, type DiffViewProps } from "@/components/DiffView";
import type { Commenting } from "@/components/DiffViewRow";
import { type DiffLine, parseDiff } from "@/lib/diff";
import { useStable } from "@/lib/useStable";
import { blankOn } from "./comments";
import { LineComment } from "./LineComment";
import { useComments } from "./useComments";

type Props = Omit<DiffViewProps, "commenting"> & {
  run: string;
  /** For a diff whose old side is not the file that the agent began with. */
  newSideOnly?: boolean;
};

export function CommentedDiff({ run, newSideOnly = false, ...props }: Props) {
  const { path, diff } = props;
  const { comments, edit } = useComments(run);
  const onComment = useStable((line: DiffLine) => {
    const blank = blankOn(path, line);
    if (blank) edit(blank);
  });
  // As one text, so that typing in a comment does not draw the lines again.
  const listed = comments.flatMap((comment) => (comment.path === path ? comment.id : [])).join();

  const { commenting, strays } = useMemo(() => {
    const ids = listed ? listed.split(",") : [];
    const accepts = (line: DiffLine) => !newSideOnly || line.kind !== "removed";
    const idOf = (line: DiffLine) =>
      ids.length > 0 && accepts(line) ? blankOn(path, line)?.id : undefined;
    const below = (line: DiffLine) => {
      const id = idOf(line);
      return id && ids.includes(id) && <LineComment run={run} id={id} />;
    };
    const shown = new Set(ids.length > 0 ? parseDiff(diff.text).map(idOf) : []);
    const commenting: Commenting = { accepts, onComment, below };
    return { commenting, strays: ids.filter((id) => !shown.has(id)) };
  }, [listed, run, path, diff.text, newSideOnly, onComment]);

  return (
    <>
      <DiffView {...props} commenting={commenting} />
      {strays.map((id) => (
        <LineComment key={id} run={run} id={id} isStray />
      ))}
    </>
  );
}
