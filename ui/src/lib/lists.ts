export const splitNames = (text: string) => text.split(/[\s,]+/).filter(Boolean);

/** Spaces are kept, since they count in a pattern or an argument. */
export const splitLines = (text: string) => text.split("\n").filter((line) => line.trim() !== "");

/** The items with `item` at their end, or without it. */
export function withListed(items: string[], item: string, isListed: boolean): string[] {
  const others = items.filter((other) => other !== item);
  return isListed ? [...others, item] : others;
}
