import { Button } from "@/components/Button";
import { t } from "@/lib/text";
import { DockerProblem } from "../sandbox/DockerProblem";
import { useTour } from "./useTour";
import "./TourOffer.css";

export function TourOffer({ lacksDocker = false }: { lacksDocker?: boolean }) {
  const tour = useTour();
  return (
    <div className="tour-offer card stack">
      <div className="spread">
        <div>
          <h2 className="tour-offer-title">{t("See a run from start to finish")}</h2>
          <p className="muted">
            {t(
              "A scripted model fixes a sample project. Its commands run unasked, and you get one question, about a file that one of them adds. It needs no key and costs nothing.",
            )}
          </p>
        </div>
        <Button disabled={tour.isPending} onClick={tour.start}>
          {t("Take the tour")}
        </Button>
      </div>
      <DockerProblem problem={tour.error} onVirtualShell={tour.startVirtual} />
      {lacksDocker && tour.error?.code !== "docker" && (
        <div className="spread">
          <p className="muted">{t("Docker is not ready. The tour can also run without it.")}</p>
          <Button disabled={tour.isPending} onClick={tour.startVirtual}>
            {t("Use the virtual shell")}
          </Button>
        </div>
      )}
    </div>
  );
}
