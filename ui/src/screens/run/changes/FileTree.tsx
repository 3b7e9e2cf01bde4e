import { Check, ChevronDown, ChevronRight, MessageSquare, TriangleAlert } from "lucide-react";
import { useDeferredValue, useMemo } from "react";
import { VisibleText } from "@/components/VisibleText";
import { visible } from "@/lib/hiddenCharacters";
import { withListed } from "@/lib/lists";
import { plural, t } from "@/lib/text";
import { useDraft } from "@/lib/useDraft";
import { useVirtualRows } from "@/lib/useVirtualRows";
import { isWritten } from "./comments";
import { treeRows } from "./tree";
import { useComments } from "./useComments";
import "./FileTree.css";

const ROW_PX = 26;

export type TreeFile = { path: string; isViewed?: boolean; isInConflict?: boolean };

type Props = { run: string; files: TreeFile[]; onFile: (path: string) => void };

export function FileTree({ run, files, onFile }: Props) {
  const [folded, setFolded] = useDraft<string[]>(`folded:${run}`, [], "session");
  const written = useComments(run).comments.filter(isWritten);
  const byPath = useMemo(() => new Map(files.map((file) => [file.path, file])), [files]);
  // Sorting thousands of names waits for the first diff to be asked for, and for them to change.
  const paths = useDeferredValue([...byPath.keys()].join("\0"), "");
  const tree = useMemo(() => (paths ? treeRows(paths.split("\0"), folded) : []), [paths, folded]);
  const { scroller, contentProps, rows } = useVirtualRows({
    count: tree.length,
    rowHeight: () => ROW_PX,
  });

  return (
    <nav className="file-tree" aria-label={t("Changed files")} ref={scroller}>
      <div {...contentProps}>
        {rows.map(({ index, props }) => {
          const row = tree[index];
          if (!row) return null;
          const { path, name, depth } = row;
          const file = byPath.get(path);
          const isOpen = !folded.includes(path);
          const Chevron = isOpen ? ChevronDown : ChevronRight;
          return (
            <div key={path} {...props}>
              <button
                type="button"
                className="file-tree-row row"
                style={{ height: ROW_PX, paddingLeft: 6 + depth * 12 }}
                title={visible(path)}
                aria-expanded={file ? undefined : isOpen}
                data-quiet={!file || file.isViewed}
                onClick={() => (file ? onFile(path) : setFolded(withListed(folded, path, isOpen)))}
              >
                <span className="file-tree-lead row">
                  {!file && <Chevron size={14} />}
                  {file?.isViewed && <Check size={14} role="img" aria-label={t("Viewed")} />}
                </span>
                <span className="file-tree-name truncate">
                  <VisibleText text={name} />
                </span>
                <CommentCount total={written.filter((comment) => comment.path === path).length} />
                {file?.isInConflict && (
                  <TriangleAlert
                    className="file-tree-conflict"
                    size={14}
                    role="img"
                    aria-label={t("Conflict")}
                  />
                )}
              </button>
            </div>
          );
        })}
      </div>
    </nav>
  );
}

function CommentCount({ total }: { total: number }) {
  if (total === 0) return null;
  return (
    <span
      className="file-tree-comments row small"
      role="img"
      aria-label={plural(total, "{{count}} comment", "{{count}} comments")}
    >
      <MessageSquare size={13} />
      {total}
    </span>
  );
}
