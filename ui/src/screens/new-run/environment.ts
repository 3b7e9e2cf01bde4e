import { useEffect, useEffectEvent } from "react";
import type { NewRun } from "@/api/generated";
import { useCommandQuery } from "@/api/queries";
import { useDebounced } from "@/lib/useDebounced";

/** What is null follows the folder's last run. */
export type Environment = Pick<NewRun, "image" | "keep_home" | "with_ignored" | "with_history">;

export const USUAL_ENVIRONMENT: Environment = {
  image: null,
  keep_home: null,
  with_ignored: false,
  with_history: false,
};

/** Undefined while the text names no folder, which starting the run would explain. */
export function useFolderOutlook(
  folder: string,
  policies: string[],
  context: NewRun["context"] | undefined,
  onMended: () => void,
) {
  const workspace = useDebounced(folder, 250);
  const run = {
    ...USUAL_ENVIRONMENT,
    task: "",
    attachments: [],
    workspace,
    model: null,
    place: null,
    policies,
    budget: null,
    context: context ?? {},
  };
  const { data, isError, isSuccess, errorUpdatedAt } = useCommandQuery(
    "folder_outlook",
    { run },
    {
      enabled: workspace.trim() !== "",
      // No update announces that a missing folder has been made.
      refetchInterval: ({ state }) => (state.data === undefined || state.error ? 2000 : false),
    },
  );
  const isMended = isSuccess && errorUpdatedAt > 0;
  const report = useEffectEvent(onMended);
  useEffect(() => {
    if (isMended) report();
  }, [isMended]);
  return isError || workspace !== folder ? undefined : data;
}
