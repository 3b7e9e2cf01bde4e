import type { FileDiff, Preview } from "@/api/generated";
import { ChangeBadge } from "@/components/ChangeBadge";
import { DiffView } from "@/components/DiffView";
import { LineCounts } from "@/components/Marks";
import { VisibleCode } from "@/components/VisibleText";
import { grouped } from "@/lib/format";
import { plural, t } from "@/lib/text";
import "./ChangesPreview.css";

/** What a step has already done. The files that a rule asks about are open. */
export function ChangesPreview({
  step,
  files,
  asked,
  more,
}: Extract<Preview, { kind: "changes" }>) {
  const others = files.slice(asked);
  const unlistedAsked = asked - files.length;
  return (
    <div className="stack-tight">
      <p>
        <span className="muted">{t("Already changed by")}</span>{" "}
        <VisibleCode className="verbatim" text={step} />
      </p>
      <FilePreviews files={files.slice(0, asked)} />
      {others.length > 0 && (
        <details className="stack-details">
          <summary className="muted">
            {plural(
              others.length,
              "{{count}} other file changed by this step",
              "{{count}} other files changed by this step",
            )}
          </summary>
          <div className="stack-tight">
            <FilePreviews files={others} />
          </div>
        </details>
      )}
      {more > 0 && (
        <p className="small muted">
          {plural(more, "Not listed: {{count}} more file.", "Not listed: {{count}} more files.")}
          {unlistedAsked > 0 &&
            ` ${t("The rule asks about {{number}} of them.", { number: grouped(unlistedAsked) })}`}
        </p>
      )}
    </div>
  );
}

function FilePreviews({ files }: { files: FileDiff[] }) {
  return files.map((file) => <FilePreview key={file.path} {...file} />);
}

export function FilePreview({ path, change, diff }: FileDiff) {
  return (
    <div className="change-preview framed">
      <p className="change-preview-head row">
        <VisibleCode className="verbatim" text={path} />
        <ChangeBadge change={change} />
        <LineCounts {...diff} />
      </p>
      <DiffView path={path} diff={diff} />
    </div>
  );
}
