import { useCommandQuery } from "@/api/queries";
import { VisibleText } from "@/components/VisibleText";
import { eventHref } from "@/lib/route";
import { t } from "@/lib/text";
import { useWasSeen } from "@/lib/useWasSeen";
import "./Hit.css";

/** Where a run matches the search. It is only looked up once it is in sight. */
export function Hit({ run, text }: { run: string; text: string }) {
  const [box, wasSeen] = useWasSeen<HTMLParagraphElement>();
  const { data: excerpt, error } = useCommandQuery("excerpt", { run, text }, { enabled: wasSeen });
  return (
    <p ref={box} className="hit small muted">
      {error && <VisibleText text={error.message} />}
      {excerpt === null &&
        (text.toLowerCase().includes(run.toLowerCase())
          ? t("Matches the id")
          : t("Matches the name or the folder"))}
      {excerpt && (
        <a href={eventHref(run, excerpt.seq)} title={t("Open the run at this step")}>
          <VisibleText text={excerpt.before} />{" "}
          <mark className="marked">
            <VisibleText text={excerpt.found} />
          </mark>{" "}
          <VisibleText text={excerpt.after} />
        </a>
      )}
    </p>
  );
}
