import { keepPreviousData } from "@tanstack/react-query";
import { useCommandQuery } from "@/api/queries";
import { useDebounced } from "@/lib/useDebounced";

/** Keeps the last findings while typing goes on. Their offsets only hold if `isCurrent`. */
export function useDiagnostics(text: string) {
  const checked = useDebounced(text, 250);
  const { data, error, isPlaceholderData } = useCommandQuery(
    "check_policy",
    { text: checked },
    {
      placeholderData: keepPreviousData,
      gcTime: 0,
    },
  );
  return {
    diagnostics: data ?? [],
    isCurrent: data !== undefined && checked === text && !isPlaceholderData,
    problem: error,
  };
}
