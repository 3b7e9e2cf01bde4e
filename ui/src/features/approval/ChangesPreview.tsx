import type { FileDiff, Preview } from "@/api/generated";
import { ChangeBadge } from "@/components/ChangeBadge";
import { DiffView } from "@/components/DiffView";
import { LineCounts } from "@/components/Marks";
import { VisibleCode } from "@/components/VisibleText";
import { count, grouped } from "@/lib/format";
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
        <span className="muted">Already changed by</span>{" "}
        <VisibleCode className="verbatim" text={step} />
      </p>
      <FilePreviews files={files.slice(0, asked)} />
      {others.length > 0 && (
        <details className="stack-details">
          <summary className="muted">
            {count(others.length, "other file")} changed by this step
          </summary>
          <div className="stack-tight">
            <FilePreviews files={others} />
          </div>
        </details>
      )}
      {more > 0 && (
        <p className="small muted">
          Not listed: {count(more, "more file")}.
          {unlistedAsked > 0 && ` The rule asks about ${grouped(unlistedAsked)} of them.`}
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
