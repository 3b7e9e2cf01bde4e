import type { FileChange } from "@/api/generated";
import { withListed } from "@/lib/lists";

/**
 * How the user has departed from "everything". `unticked` holds paths. `accepted` holds the
 * versions of files that need a choice, so that accepting one loss does not accept a later one.
 */
export type Ticks = { unticked: string[]; accepted: string[] };

export const EVERYTHING: Ticks = { unticked: [], accepted: [] };

export const isRoutine = (file: FileChange) => !file.obstacle && !file.needs_choice;

export const isInConflict = (file: FileChange) => file.obstacle?.kind === "conflict";
/** A conflict is with the user's folder, which a branch does not touch. */
export const isTickable = (file: FileChange, mayBranch: boolean) =>
  !file.obstacle || (mayBranch && isInConflict(file));

const versionOf = ({ path, digest }: FileChange) => `${digest} ${path}`;
/** The halves of a move share their destination's path, and so one tick. */
const tickOf = (file: FileChange) => file.moved_to ?? file.path;

export function tickedFiles(files: FileChange[], ticks: Ticks, mayBranch = false): FileChange[] {
  const unticked = new Set(ticks.unticked);
  const accepted = new Set(ticks.accepted);
  return files.filter(
    (file) =>
      isTickable(file, mayBranch) &&
      (file.needs_choice ? accepted.has(versionOf(file)) : !unticked.has(tickOf(file))),
  );
}

export function tick(ticks: Ticks, file: FileChange, isTicked: boolean): Ticks {
  return file.needs_choice
    ? { ...ticks, accepted: withListed(ticks.accepted, versionOf(file), isTicked) }
    : { ...ticks, unticked: withListed(ticks.unticked, tickOf(file), !isTicked) };
}

export function tickAll(ticks: Ticks, files: FileChange[], isTicked: boolean): Ticks {
  return isTicked
    ? { ...ticks, unticked: [] }
    : {
        unticked: files.filter((file) => !file.needs_choice && isTickable(file, true)).map(tickOf),
        accepted: [],
      };
}
