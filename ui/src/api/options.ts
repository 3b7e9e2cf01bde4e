import { useMutation } from "@tanstack/react-query";
import type { Options } from "./generated";
import { refresh, useCommandQuery } from "./queries";
import { call } from "./transport";

export function useOptions() {
  return useCommandQuery("options", {});
}

export const refreshOptions = () => refresh("options", "plugins");

/**
 * Takes a function from the saved options to the sections that change.
 * They are read anew, so that other edits survive.
 */
export function useSaveOptions(after?: () => unknown) {
  return useMutation({
    // One at a time, or two quick saves would both start from the same options.
    scope: { id: "options" },
    async mutationFn(change: (saved: Options) => Partial<Options>) {
      const saved = await call("options", {});
      await call("save_options", { options: { ...saved, ...change(saved) } });
    },
    onSuccess: () => refreshOptions().then(after),
  });
}
