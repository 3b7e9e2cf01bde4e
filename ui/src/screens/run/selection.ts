/** What the side panel shows the details of. */
export type Selection =
  { kind: "step"; index: number } | { kind: "event"; seq: number; name: string };
