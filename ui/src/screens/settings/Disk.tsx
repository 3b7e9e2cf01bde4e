import type { DiskUse } from "@/api/generated";
import { refresh, useCommand, useCommandQuery } from "@/api/queries";
import { Button } from "@/components/Button";
import { Fact, Facts } from "@/components/Facts";
import { ProblemNotice, QueryProblem } from "@/components/Notice";
import { Section } from "@/components/Page";
import { VisibleCode } from "@/components/VisibleText";
import { bytes } from "@/lib/format";
import { t } from "@/lib/text";

export function Disk() {
  // Measuring walks every copy, which is too much for each return to the window.
  const disk = useCommandQuery("disk_use", {}, { refetchOnWindowFocus: false });
  const clear = useCommand("clear_unused", () => refresh("disk_use"));
  return (
    <Section title={t("Disk")}>
      <div className="card stack">
        {disk.data && <Sizes {...disk.data} />}
        {disk.isPending && <p className="muted">{t("Measuring…")}</p>}
        <QueryProblem query={disk} />
        <p className="small muted">
          {t(
            "Clearing removes the prepared environments and the images that are not in use. The next run of a folder runs its set-up again. A copy goes when its run is discarded or deleted.",
          )}
        </p>
        <ProblemNotice problem={clear.error} />
        <div className="actions">
          <Button disabled={clear.isPending} onClick={() => clear.mutate({})}>
            {t("Clear unused")}
          </Button>
          <span className="muted" role="status">
            {clear.isPending ? t("Clearing…") : clear.isSuccess && t("Cleared")}
          </span>
        </div>
      </div>
    </Section>
  );
}

function Sizes({ copies_bytes, prepared_bytes, images }: DiskUse) {
  return (
    <Facts>
      <Fact name={t("Working copies")}>{bytes(copies_bytes)}</Fact>
      <Fact name={t("Prepared environments")}>{bytes(prepared_bytes)}</Fact>
      <Fact name={t("Images")}>
        {images.length === 0 && t("None found")}
        {images.map((image) => (
          <p key={image.name}>
            {bytes(image.bytes)} <VisibleCode className="muted" text={image.name} />{" "}
            <span className="muted">· {image.in_use ? t("in use") : t("unused")}</span>
          </p>
        ))}
      </Fact>
    </Facts>
  );
}
