/** What the inbox's keys do. */
export type CardHandle = Record<"approve" | "grant" | "deny" | "edit", () => void>;
