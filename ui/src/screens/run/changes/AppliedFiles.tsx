import { useState } from "react";
import type { AppliedChange } from "@/api/generated";
import { ChangeBadge } from "@/components/ChangeBadge";
import { DiffView } from "@/components/DiffView";
import { LineCounts } from "@/components/Marks";
import { grouped } from "@/lib/format";
import { t } from "@/lib/text";
import { AwaitedDiff, FileToggle } from "./CardParts";
import { Cards } from "./Cards";
import { useLayoutOf } from "./useLayout";
import { useReviewPart } from "./useReviewPart";

export function AppliedFiles({ run, applied }: { run: string; applied: AppliedChange[] }) {
  if (applied.length === 0) return null;
  return (
    <section className="stack-tight" aria-label={t("Applied")}>
      <h2>
        {t("Applied")} <span className="small muted">({grouped(applied.length)})</span>
      </h2>
      <Cards files={applied}>
        {(file) => <AppliedCard key={file.path} run={run} file={file} />}
      </Cards>
    </section>
  );
}

function AppliedCard({ run, file }: { run: string; file: AppliedChange }) {
  const { path, change } = file;
  const [isOpen, setOpen] = useState(false);
  const { data: diff, error } = useReviewPart("applied_diff", { run, path }, isOpen);
  const layout = useLayoutOf(change);
  return (
    <article className="file">
      <div className="file-head row">
        <FileToggle path={path} isOpen={isOpen} onOpen={setOpen} />
        <ChangeBadge change={change} />
        <LineCounts {...file} />
      </div>
      {isOpen && diff && (
        <DiffView path={t("{{path}} as applied", { path })} diff={diff} layout={layout} />
      )}
      {isOpen && !diff && <AwaitedDiff lines={file.added + file.removed} problem={error} />}
    </article>
  );
}
