import type { LucideIcon } from "lucide-react";
import type { RunSummary } from "@/api/generated";

export type Entry = {
  id: string;
  label: string;
  icon: LucideIcon;
  /** Further words that find it. */
  keywords?: string;
  shortcut?: string;
  run?: RunSummary;
  choose: () => void;
};
export type Group = { heading: string; entries: Entry[] };

const folded = (text: string) => text.normalize("NFKD").toLowerCase();

/**
 * Every word must occur as typed:
 * a fuzzy match could put Stop under an Enter that was meant for something else.
 */
export function matching(groups: Group[], search: string): Group[] {
  const words = folded(search).split(/\s+/);
  const matches = ({ label, keywords = "" }: Entry) => {
    const text = folded(`${label} ${keywords}`);
    return words.every((word) => text.includes(word));
  };
  return groups
    .map(({ heading, entries }) => ({ heading, entries: entries.filter(matches) }))
    .filter(({ entries }) => entries.length > 0);
}
