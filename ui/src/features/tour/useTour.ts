import { useCommand } from "@/api/queries";
import { navigate, runHref } from "@/lib/route";

export function useTour(goTo = navigate) {
  const { mutate, isPending, error } = useCommand("start_tour", (run) =>
    goTo(runHref(run, "timeline")),
  );
  return {
    isPending,
    error,
    start: () => mutate({ virtual_shell: false }),
    startVirtual: () => mutate({ virtual_shell: true }),
  };
}
