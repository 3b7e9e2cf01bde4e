import { useCommand } from "../../api/queries";
import { Button } from "../../components/Button";
import { navigate, runHref } from "../../lib/route";
import { DockerProblem } from "../sandbox/DockerProblem";
import "./TourOffer.css";

export function TourOffer({ lacksDocker = false }: { lacksDocker?: boolean }) {
  const tour = useCommand("start_tour", (run) => navigate(runHref(run)));
  const startVirtual = () => tour.mutate({ virtual_shell: true });
  return (
    <div className="tour-offer card stack">
      <div className="spread">
        <div>
          <h2 className="tour-offer-title">See a run from start to finish</h2>
          <p className="muted">
            A scripted model fixes a sample project. It needs no key and costs nothing.
          </p>
        </div>
        <Button disabled={tour.isPending} onClick={() => tour.mutate({ virtual_shell: false })}>
          Take the tour
        </Button>
      </div>
      <DockerProblem problem={tour.error} onVirtualShell={startVirtual} />
      {lacksDocker && tour.error?.code !== "docker" && (
        <div className="spread">
          <p className="muted">Docker is not ready. The tour can also run without it.</p>
          <Button disabled={tour.isPending} onClick={startVirtual}>
            Use the virtual shell
          </Button>
        </div>
      )}
    </div>
  );
}
