import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { refresh, useCommand } from "../../../api/queries";
import { call } from "../../../api/transport";
import { CallPreview } from "../../../components/approval/CallPreview";
import { Button } from "../../../components/Button";
import { Confirm } from "../../../components/Confirm";
import { Notice, ProblemNotice } from "../../../components/Notice";
import { count } from "../../../lib/format";

const FILES_AT_A_TIME = 20;

type Props = { run: string; id: string; isRunGoing: boolean };

/** What one step did to the working copy, and the way back to before it. */
export function Checkpoint({ run, id, isRunGoing }: Props) {
  const [limit, setLimit] = useState(FILES_AT_A_TIME);
  const { data: files, error } = useQuery({
    queryKey: ["checkpoint_diff", run, id],
    queryFn: () => call("checkpoint_diff", { run, checkpoint: id }),
    gcTime: 0,
  });
  const rewind = useCommand("rewind", () => refresh("review", run));

  if (error?.code === "not_found")
    return <p className="muted">The working copy was discarded, and this step's diff with it.</p>;
  return (
    <div className="stack-tight" data-checkpoint={id}>
      <ProblemNotice problem={error} />
      {!files && !error && <p className="muted">Comparing…</p>}
      {files?.slice(0, limit).map((file) => (
        <CallPreview key={file.path} preview={{ kind: "change", ...file }} />
      ))}
      {files && files.length > limit && (
        <Button variant="quiet" onClick={() => setLimit(limit + FILES_AT_A_TIME)}>
          Show more ({count(files.length - limit, "file")} not shown)
        </Button>
      )}
      <Confirm
        title="Rewind to before this step?"
        consequence="The file changes of this step and all later steps are taken back in the working copy. Your folder is not touched, and the agent is told. The rewind can itself be rewound."
        verb="Rewind"
        onConfirm={() => rewind.mutate({ run, checkpoint: id })}
      >
        <Button disabled={isRunGoing || rewind.isPending}>Rewind to before this step</Button>
      </Confirm>
      {isRunGoing && <p className="small muted">Stop the run or let it finish to rewind.</p>}
      <ProblemNotice problem={rewind.error} />
      {rewind.isSuccess && <Notice tone="green" title="The working copy was rewound" />}
    </div>
  );
}
