import type { RunSummary } from "../../api/generated";
import { useCommand } from "../../api/queries";
import { Button } from "../../components/Button";
import { ProblemNotice } from "../../components/Notice";
import { navigate, runHref } from "../../lib/route";

/** For a run whose container did not start, as when its image cannot be downloaded. */
export function ImageRemedy({ run }: { run: RunSummary }) {
  const tour = useCommand("start_tour", (started) => navigate(runHref(started)));
  if (!run.setup.tour)
    return (
      <Button onClick={() => navigate(runHref(run.id, "sandbox"))}>Choose another image</Button>
    );
  return (
    <>
      <Button disabled={tour.isPending} onClick={() => tour.mutate({ virtual_shell: true })}>
        Use the virtual shell
      </Button>
      <ProblemNotice problem={tour.error} />
    </>
  );
}
