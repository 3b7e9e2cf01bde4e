import type { Commands } from "@/api/generated";
import { refresh } from "@/api/queries";
import { call } from "@/api/transport";
import { useAction } from "@/api/useAction";

type Params = Commands["resume_run"]["params"];

export function useResume(run: string) {
  const resume = useAction({
    mutationFn: (params: Params) => call("resume_run", params),
    // No update announces a model that was taken out of the file,
    // and the banner has a way round that.
    onError: ({ code }) => (code === "config" ? refresh("settings") : undefined),
  });
  return {
    isPending: resume.isPending,
    error: resume.error,
    start: (changed?: Partial<Params>) =>
      resume.mutate({ run, budget: null, model: null, ...changed }),
  };
}
