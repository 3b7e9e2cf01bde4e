// The same rule as `visible` in the core crate's text.rs. The last four are Hangul fillers.
const HIDDEN = /(?![\n\t ])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Zs}\u115f\u1160\u3164\uffa0]/gu;
const HIDDEN_RUN = new RegExp(`(?:${HIDDEN.source}){1,1000}`, "gu");

type Piece = { offset: number; text: string; isEscape: boolean };

function spell(character: string): string {
  return `<U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}>`;
}

/** Spells out every character that could hide or reorder text. */
export const visible = (text: string) => text.replace(HIDDEN, spell);

/** `visible` in pieces, so that an escape can be told from text that only looks like one. */
export function visiblePieces(text: string): Piece[] {
  const pieces: Piece[] = [];
  let offset = 0;
  const take = (end: number, isEscape: boolean) => {
    const slice = text.slice(offset, end);
    if (slice) pieces.push({ offset, text: isEscape ? visible(slice) : slice, isEscape });
    offset = end;
  };
  for (const match of text.matchAll(HIDDEN_RUN)) {
    take(match.index, false);
    take(match.index + match[0].length, true);
  }
  take(text.length, false);
  return pieces;
}
