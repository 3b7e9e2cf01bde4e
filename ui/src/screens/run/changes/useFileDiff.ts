import { useEffect } from "react";
import type { Diff, FileChange } from "@/api/generated";
import { refreshReview, useCommandQuery } from "@/api/queries";

/**
 * A diff can be megabytes long, so it is fetched only while it is wanted, and not kept afterwards.
 */
export function useFileDiff(run: string, file: FileChange, isWanted: boolean) {
  const { path, digest, added, removed, note } = file;
  const hasLines = added + removed > 0;
  const { data, error } = useCommandQuery(
    "file_diff",
    { run, path, digest },
    {
      enabled: isWanted && hasLines,
      // The digest names one version.
      staleTime: Infinity,
      gcTime: 0,
    },
  );

  const isOutdated = error?.code === "settled";
  useEffect(() => {
    if (isOutdated) void refreshReview(run);
  }, [isOutdated, run]);

  const diff: Diff | undefined = hasLines ? data : { text: "", added, removed, note };
  return { diff, problem: error };
}
