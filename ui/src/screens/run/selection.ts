/** What the side panel shows the details of. */
export type Selection =
  { kind: "step"; index: number } | { kind: "event"; seq: number; name: string };

/** Without `onSelect`, the rows can only be read. */
export type Selecting = { selection?: Selection; onSelect?: (selection: Selection) => void };
