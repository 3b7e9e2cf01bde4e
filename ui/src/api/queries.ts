import { QueryClient, type QueryKey, type UseQueryOptions, useQuery } from "@tanstack/react-query";
import { useCallback } from "react";
import { tildePath } from "@/lib/format";
import type { Commands, Problem } from "./generated";
import { call } from "./transport";
import { useAction } from "./useAction";

declare module "@tanstack/react-query" {
  interface Register {
    defaultError: Problem;
  }
}

export const queryClient = new QueryClient({
  // The engine is local, so being offline is no reason to hold a call back.
  defaultOptions: {
    queries: { retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

/** Cancels first, because a request that is on its way may predate the change. */
async function reread(queryKey: QueryKey) {
  await queryClient.cancelQueries({ queryKey });
  await queryClient.invalidateQueries({ queryKey });
}

export const refresh = (...names: (keyof Commands)[]) =>
  Promise.all(names.map((name) => reread([name])));

export const refreshReview = (run: string) => reread(["review", run]);

export async function refreshConfiguration() {
  // The checkup waits for servers, so nothing waits for it.
  void refresh("checkup");
  await refresh("settings", "overview", "options", "plugins");
}

export const refreshRuns = () => refresh("overview", "search", "decisions", "filter_choices");

type Params<Name extends keyof Commands> = Commands[Name]["params"];
type Result<Name extends keyof Commands> = Commands[Name]["result"];

function commandQuery<Name extends keyof Commands>(name: Name, params: Params<Name>) {
  const queryKey: QueryKey = [name, params];
  return { queryKey, queryFn: () => call(name, params) };
}

/** The result of a command that only reads. `refresh` with its name reads it again. */
export function useCommandQuery<Name extends keyof Commands>(
  name: Name,
  params: Params<Name>,
  options?: Omit<UseQueryOptions<Result<Name>>, "queryKey">,
) {
  return useQuery({ ...commandQuery(name, params), ...options });
}

const OVERVIEW = commandQuery("overview", {});
const SETTINGS = { ...commandQuery("settings", {}), staleTime: 1000 };
export const PLUGINS = commandQuery("plugins", { start: false });

export const loadFirstScreen = () =>
  Promise.all([queryClient.prefetchQuery(OVERVIEW), queryClient.prefetchQuery(SETTINGS)]);

/** A run's news follow its tail, so one that is a moment old will do. */
const firstTail = (run: string) => ({
  ...commandQuery("run_tail", { run }),
  staleTime: 1000,
  gcTime: 1000,
});
export const prefetchTail = (run: string) => queryClient.prefetchQuery(firstTail(run));
export const fetchFirstTail = (run: string) => queryClient.fetchQuery(firstTail(run));

export function useOverview() {
  // No update announces midnight, when today's spending starts again.
  return useQuery({ ...OVERVIEW, refetchInterval: 60_000, refetchOnMount: false });
}

export function useSettings() {
  return useQuery(SETTINGS);
}

/** Returns a function that writes the user's home folder as `~`. */
export function useTildePath() {
  const home = useQuery({ ...SETTINGS, staleTime: Infinity }).data?.user_home ?? null;
  return useCallback((path: string) => tildePath(path, home), [home]);
}

/** Known for the runs that are active. */
export function usePlaceOf(run: string) {
  const { data } = useQuery({ ...OVERVIEW, staleTime: Infinity });
  return data?.active.find(({ id }) => id === run)?.setup.place;
}

export function useCheckup() {
  return useCommandQuery("checkup", {}, { staleTime: 5 * 60_000 });
}

/** A command that a person gives. It stays pending until `after` has finished. */
export function useCommand<Name extends keyof Commands>(
  name: Name,
  after?: (result: Result<Name>, params: Params<Name>) => unknown,
) {
  return useAction({
    mutationFn: (params: Params<Name>) => call(name, params),
    onSuccess: after,
  });
}
