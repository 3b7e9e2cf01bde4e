import { count } from "../../lib/format";

/** What would be lost with a working copy, in words. Empty if nothing would. */
export function describeUnapplied(files: number, ignoredPaths: number): string {
  return [
    files > 0 && count(files, "changed file"),
    ignoredPaths > 0 && count(ignoredPaths, "new ignored path"),
  ]
    .filter(Boolean)
    .join(" and ");
}
