/**
 * A short stand-in for a text (FNV-1a), which tells versions apart but is no defence.
 * A draft that seems to hold a key is not stored, and paths and code often seem to.
 */
export function fingerprint(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++)
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(16);
}
