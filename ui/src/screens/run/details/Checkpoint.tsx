import { useState } from "react";
import { useCommandQuery } from "@/api/queries";
import { Button } from "@/components/Button";
import { ProblemNotice } from "@/components/Notice";
import { CallPreview } from "@/features/approval/CallPreview";
import { plural, t } from "@/lib/text";

const FILES_AT_A_TIME = 20;

type Props = { run: string; id: string };

/** What one step did to the working copy. */
export function Checkpoint({ run, id }: Props) {
  const [limit, setLimit] = useState(FILES_AT_A_TIME);
  const { data: files, error } = useCommandQuery(
    "checkpoint_diff",
    { run, checkpoint: id },
    { gcTime: 0 },
  );

  if (error?.code === "not_found")
    return (
      <p className="muted">{t("The working copy was discarded, and this step's diff with it.")}</p>
    );
  return (
    <div className="stack-tight">
      <ProblemNotice problem={error} />
      {!files && !error && <p className="muted">{t("Comparing…")}</p>}
      {files?.slice(0, limit).map((file) => (
        <CallPreview key={file.path} preview={{ kind: "change", ...file }} />
      ))}
      {files && files.length > limit && (
        <Button variant="quiet" onClick={() => setLimit(limit + FILES_AT_A_TIME)}>
          {plural(
            files.length - limit,
            "Show more ({{count}} file not shown)",
            "Show more ({{count}} files not shown)",
          )}
        </Button>
      )}
    </div>
  );
}
