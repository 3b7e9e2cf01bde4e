import type { Scope } from "@/api/generated";
import { t } from "@/lib/text";

export const SCOPE_NAMES: Record<Scope, string> = {
  run: t("This run"),
  folder: t("This folder"),
  everywhere: t("Everywhere"),
};
