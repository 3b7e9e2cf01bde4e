import { useEffect } from "react";
import { refreshReview, useCommand } from "@/api/queries";
import { Button } from "@/components/Button";
import { Confirm } from "@/components/Confirm";
import { Notice, ProblemNotice } from "@/components/Notice";
import { plural, t } from "@/lib/text";
import { PathList } from "../changes/PathGroup";

type Props = { run: string; checkpoint: string; isRunGoing: boolean };

/** `checkpoint` is the step's own, or else the next one, before which the files were the same. */
export function Rewind({ run, checkpoint, isRunGoing }: Props) {
  const rewind = useCommand("rewind", () => refreshReview(run));
  const { reset, data: kept } = rewind;
  useEffect(() => {
    if (isRunGoing) reset();
  }, [isRunGoing, reset]);
  return (
    <div className="stack-tight">
      <Confirm
        title={t("Rewind to before this step?")}
        consequence={t(
          "The file changes of this step and all later steps are taken back in the working copy. Your folder is not touched, and the agent is told. The rewind can itself be rewound.",
        )}
        verb={t("Rewind")}
        onConfirm={() => rewind.mutate({ run, checkpoint })}
      >
        <Button disabled={isRunGoing || rewind.isPending}>{t("Rewind to before this step")}</Button>
      </Confirm>
      {isRunGoing && <p className="small muted">{t("Stop the run or let it finish to rewind.")}</p>}
      <ProblemNotice problem={rewind.error} />
      {kept?.length === 0 && <Notice tone="green" title={t("The working copy was rewound")} />}
      {kept && kept.length > 0 && (
        <Notice tone="amber" title={t("The working copy was rewound in part")}>
          <p>
            {plural(
              kept.length,
              "{{count}} path could not be taken back:",
              "{{count}} paths could not be taken back:",
            )}
          </p>
          <PathList entries={kept.map((path) => ({ path }))} />
        </Notice>
      )}
    </div>
  );
}
