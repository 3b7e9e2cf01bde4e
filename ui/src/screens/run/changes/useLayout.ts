import type { ChangeKind } from "@/api/generated";
import type { Layout } from "@/lib/diffRows";
import { t } from "@/lib/text";
import { useDraft } from "@/lib/useDraft";

export const LAYOUTS: Record<Layout, string> = { unified: t("Unified"), split: t("Side by side") };

export const useLayout = () => useDraft<Layout>("diff-layout", "unified");

/** A new or deleted file has only one side. */
export function useLayoutOf(change: ChangeKind): Layout {
  const [layout] = useLayout();
  return change === "modified" ? layout : "unified";
}
