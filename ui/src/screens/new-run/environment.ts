import { useQuery } from "@tanstack/react-query";
import type { NewRun } from "../../api/generated";
import { call } from "../../api/transport";
import { useDebounced } from "../../lib/useDebounced";

/** What is null follows the folder's last run. */
export type Environment = Pick<NewRun, "image" | "keep_home" | "with_ignored" | "with_history">;

export const USUAL_ENVIRONMENT: Environment = {
  image: null,
  keep_home: null,
  with_ignored: false,
  with_history: false,
};

/** Undefined while the text names no folder, which starting the run would explain. */
export function useFolderOutlook(folder: string, policy: string, context: NewRun["context"] = {}) {
  const workspace = useDebounced(folder, 250);
  const run = {
    ...USUAL_ENVIRONMENT,
    task: "",
    workspace,
    model: null,
    place: null,
    policies: [policy],
    budget: null,
    context,
  };
  const { data, isError } = useQuery({
    queryKey: ["folder_outlook", workspace, policy, JSON.stringify(context)],
    queryFn: () => call("folder_outlook", { run }),
    enabled: workspace.trim() !== "",
  });
  return isError || workspace !== folder ? undefined : data;
}
