import type { FileChange } from "@/api/generated";
import { useDraft } from "@/lib/useDraft";
import { chooseHunk, isDivisible, type Part, type Parts, toReviewed } from "./hunks";
import { EVERYTHING, isTickable, tick, tickAll, tickedFiles } from "./ticks";
import { contentOf } from "./version";

export type Choice = ReturnType<typeof useChoice>;

/** The files and hunks that Apply and a branch take. */
export function useChoice(run: string, files: FileChange[], mayBranch: boolean) {
  const [ticks, setTicks] = useDraft(`ticks:${run}`, EVERYTHING);
  const [parts, setParts] = useDraft<Parts>(`hunks:${run}`, {});
  const chosen = tickedFiles(files, ticks, mayBranch);
  const ticked = new Set(chosen);
  const destinations = new Set(files.map((file) => file.moved_to));
  const ordinary = files.filter((file) => isTickable(file, mayBranch) && !file.needs_choice);
  const partOf = (file: FileChange) => (ticked.has(file) ? parts[contentOf(file)] : undefined);

  function choose(file: FileChange, { isTicked, part }: { isTicked: boolean; part?: Part }) {
    setTicks((current) => tick(current, file, isTicked));
    setParts(({ [contentOf(file)]: _before, ...others }) =>
      part ? { ...others, [contentOf(file)]: part } : others,
    );
  }

  return {
    chosen,
    applicable: chosen.filter((file) => !file.obstacle),
    hasOrdinary: ordinary.length > 0,
    isEverything: ordinary.length > 0 && ordinary.every((file) => ticked.has(file)),
    isTicked: (file: FileChange) => ticked.has(file),
    isTickable: (file: FileChange) => isTickable(file, mayBranch),
    isDivisible: (file: FileChange) => isDivisible(file, destinations),
    partOf,
    reviewed: (some: FileChange[]) => some.map((file) => toReviewed(file, parts)),
    tick: (file: FileChange, isTicked: boolean) => choose(file, { isTicked }),
    tickHunk(file: FileChange, hunk: number, isChosen: boolean, total: number) {
      const before = { isTicked: ticked.has(file), part: partOf(file) };
      choose(file, chooseHunk(before, hunk, isChosen, total));
    },
    tickAll(isTicked: boolean) {
      setTicks(tickAll(ticks, files, isTicked));
      if (!isTicked) setParts({});
    },
    forgetAccepted: () => setTicks((current) => ({ ...current, accepted: [] })),
  };
}
