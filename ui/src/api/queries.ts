import { QueryClient, queryOptions, useQuery } from "@tanstack/react-query";
import type { Commands, Problem } from "./generated";
import { call } from "./transport";
import { useAct } from "./useAct";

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
export async function refresh(...queryKey: [keyof Commands, ...string[]]) {
  await queryClient.cancelQueries({ queryKey });
  await queryClient.invalidateQueries({ queryKey });
}

export async function refreshConfiguration() {
  // The checkup waits for servers, so nothing waits for it.
  void refresh("checkup");
  await Promise.all([
    refresh("settings"),
    refresh("overview"),
    refresh("options"),
    refresh("plugins"),
  ]);
}

export const refreshRuns = () =>
  Promise.all([
    refresh("overview"),
    refresh("search"),
    refresh("decisions"),
    refresh("filter_choices"),
  ]);

const OVERVIEW = queryOptions({ queryKey: ["overview"], queryFn: () => call("overview", {}) });
const SETTINGS = queryOptions({
  queryKey: ["settings"],
  queryFn: () => call("settings", {}),
  staleTime: 1000,
});

export const loadFirstScreen = () =>
  Promise.all([queryClient.prefetchQuery(OVERVIEW), queryClient.prefetchQuery(SETTINGS)]);

export function useOverview() {
  // No update announces midnight, when today's spending starts again.
  return useQuery({ ...OVERVIEW, refetchInterval: 60_000, refetchOnMount: false });
}

export function useSettings() {
  return useQuery(SETTINGS);
}

export function useUserHome() {
  const { data } = useQuery({ ...SETTINGS, staleTime: Infinity });
  return data?.user_home ?? null;
}

/** Known for the runs that are active. */
export function usePlaceOf(run: string) {
  const { data } = useQuery({ ...OVERVIEW, staleTime: Infinity });
  return data?.active.find(({ id }) => id === run)?.setup.place;
}

export function useIsInNewContainer(approval: string) {
  const { data } = useQuery({
    ...OVERVIEW,
    staleTime: Infinity,
    select: ({ in_new_container }) => in_new_container.includes(approval),
  });
  return data ?? false;
}

export function useCheckup() {
  return useQuery({
    queryKey: ["checkup"],
    queryFn: () => call("checkup", {}),
    staleTime: 5 * 60_000,
  });
}

/** A command that a person gives. It stays pending until `after` has finished. */
export function useCommand<Name extends keyof Commands>(
  name: Name,
  after?: (result: Commands[Name]["result"], params: Commands[Name]["params"]) => unknown,
) {
  return useAct({
    mutationFn: (params: Commands[Name]["params"]) => call(name, params),
    onSuccess: after,
  });
}
