import type { FileChange } from "@/api/generated";
import { withListed } from "@/lib/lists";
import { useDraft } from "@/lib/useDraft";
import { contentOf } from "./version";

/** A mark is on a file's content, so it is gone when the file changes. */
export function useViewed(run: string, files: FileChange[]) {
  const [marks, setMarks] = useDraft<string[]>(`viewed:${run}`, []);
  const viewed = new Set(marks);
  return {
    isViewed: (file: FileChange) => viewed.size > 0 && viewed.has(contentOf(file)),
    setViewed(file: FileChange, isViewed: boolean) {
      const current = files.map(contentOf).filter((content) => viewed.has(content));
      setMarks(withListed(current, contentOf(file), isViewed));
    },
  };
}
