import { useCommand } from "../api/queries";
import { navigate, runHref } from "../lib/route";
import { Button } from "./Button";
import { ProblemNotice } from "./Notice";
import "./TourOffer.css";

export function TourOffer() {
  const tour = useCommand("start_tour", (run) => navigate(runHref(run)));
  return (
    <div className="tour-offer card stack">
      <div className="spread">
        <div>
          <h2 className="tour-offer-title">See a run from start to finish</h2>
          <p className="muted">A scripted model fixes a sample project. It needs no key and costs nothing.</p>
        </div>
        <Button disabled={tour.isPending} onClick={() => tour.mutate({ virtual_shell: false })}>
          Take the tour
        </Button>
      </div>
      <ProblemNotice problem={tour.error} />
    </div>
  );
}
