import { useQuery } from "@tanstack/react-query";
import type { Commands } from "@/api/generated";
import { call } from "@/api/transport";

type PartName = "branch_outlook" | "since_review" | "conflict" | "applied_diff";

/** Its key begins with the review's, so it is read again whenever that is. */
export function useReviewPart<Name extends PartName>(
  name: Name,
  params: Commands[Name]["params"],
  isWanted = true,
) {
  return useQuery({
    queryKey: ["review", params.run, name, params],
    queryFn: () => call(name, params),
    enabled: isWanted,
    gcTime: 0,
  });
}
