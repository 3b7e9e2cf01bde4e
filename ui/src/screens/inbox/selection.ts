export type Selection = { id?: string; index: number };

/** The selection stays with its item. When that has gone, it passes to the one in its place. */
export function selectedIndex(ids: string[], { id, index }: Selection): number {
  const found = id === undefined ? -1 : ids.indexOf(id);
  return found >= 0 ? found : Math.max(0, Math.min(index, ids.length - 1));
}
