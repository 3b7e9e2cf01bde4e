import type { Scope } from "@/api/generated";

export const SCOPE_NAMES: Record<Scope, string> = {
  run: "This run",
  folder: "This folder",
  everywhere: "Everywhere",
};
