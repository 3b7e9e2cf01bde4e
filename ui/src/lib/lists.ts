export const splitNames = (text: string) => text.split(/[\s,]+/).filter(Boolean);

/** Spaces are kept, since they count in a pattern or an argument. */
export const splitLines = (text: string) => text.split("\n").filter((line) => line.trim() !== "");
