import {
  QueryCache,
  QueryClient,
  queryOptions,
  useInfiniteQuery,
  useQuery,
  useSuspenseQuery,
} from "@tanstack/react-query";
import { call, HubError, type Input, isRefusal, type OperationName, type Output, requestJson } from "./client.ts";

export const queryClient = new QueryClient({
  // The hub is often on this very host, so the browser's idea of being offline means nothing.
  defaultOptions: {
    queries: { staleTime: 2000, networkMode: "always", retry: (failures, error) => failures < 2 && !isRefusal(error) },
  },
  queryCache: new QueryCache({
    onError(error) {
      if (error instanceof HubError && error.status === 401)
        location.replace(`/sign-in?next=${encodeURIComponent(location.pathname + location.search)}`);
    },
  }),
});

export function operationQuery<Name extends OperationName>(name: Name, input: Input<Name>) {
  return queryOptions({ queryKey: [name, input] as const, queryFn: (): Promise<Output<Name>> => call(name, input) });
}

/** Holds back the whole page until there is an answer. `refreshMs` says, from the last answer, how soon to ask again. */
export function useAnswer<Name extends OperationName>(
  name: Name,
  input: Input<Name>,
  refreshMs?: (answer: Output<Name>) => number | false,
): Output<Name> {
  return useSuspenseQuery({
    ...operationQuery(name, input),
    refetchInterval: ({ state }) => (refreshMs && state.data ? refreshMs(state.data) : false),
  }).data;
}

/** For a part with a spinner of its own. Not by Suspense: React keeps a fallback up for 300 ms, however soon the answer. */
export function useOwnAnswer<Name extends OperationName>(
  name: Name,
  input: Input<Name>,
  refetchInterval?: number | false,
): Output<Name> | undefined {
  return useQuery({
    ...operationQuery(name, input),
    refetchInterval,
    throwOnError: (error, { state }) => isRefusal(error) || !state.data,
  }).data;
}

/** For what a page can be shown without. */
export function useAnswerSoon<Name extends OperationName>(name: Name, input: Input<Name>, enabled = true) {
  return useQuery({ ...operationQuery(name, input), enabled }).data;
}

export function usePages<Name extends OperationName>(name: Name, input: Input<Name>, refetchInterval?: number) {
  return useInfiniteQuery({
    queryKey: [name, input, "pages"],
    queryFn: ({ pageParam }): Promise<Output<Name>> =>
      call(name, { ...(input as object), cursor: pageParam } as Input<Name>),
    initialPageParam: undefined as unknown,
    getNextPageParam: (page) => (page as { nextCursor: unknown }).nextCursor,
    placeholderData: (earlier) => earlier,
    refetchInterval,
  });
}

export function refresh(...names: OperationName[]): Promise<void> {
  return queryClient.invalidateQueries({ predicate: ({ queryKey }) => names.includes(queryKey[0] as OperationName) });
}

/** Calls an operation that changes something, and brings all that is on the screen up to date. */
export async function act<Name extends OperationName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
  const output = await call(name, input).catch((error) => {
    // A refusal often means that the screen is behind.
    if (isRefusal(error)) queryClient.invalidateQueries();
    throw error;
  });
  await queryClient.invalidateQueries();
  return output;
}

export const useMe = () => useAnswer("users.me", {});
export const useIsAdmin = (): boolean => useMe().role === "admin";
export const useProjects = () => useAnswer("projects.list", {}).projects;

export type Project = Output<"projects.list">["projects"][number];

/** What anyone may know of the hub before they sign in. */
export function useHubOptions() {
  return useQuery({
    queryKey: ["options"],
    queryFn: () => requestJson<{ providers: string[]; hasPlayground: boolean }>("/auth/options"),
  }).data;
}
