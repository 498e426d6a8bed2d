import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { call, type Output } from "./client.ts";
import { act, operationQuery, queryClient, useOwnAnswer } from "./queries.ts";

export type ThreadSummary = Output<"threads.list">["threads"][number];
export type Thread = Output<"threads.inspect">;
export type Entry = Output<"threads.events">["events"][number];
export type EntryOf<Type extends Entry["type"]> = Extract<Entry, { type: Type }>;

const MATCHES = 6;
const BATCH_MS = 80;
/** For what changes without a word, such as a watch that expires. */
const RECHECK_MS = 20_000;

export const isBusy = ({ status }: ThreadSummary): boolean => status === "working" || status === "queued";

export const useThread = (code: string): Thread | undefined =>
  useOwnAnswer("threads.inspect", { threadId: code }, RECHECK_MS);

/** The first few matches. The last ones stay while someone types. */
export const useThreadSearch = (search: string, enabled = true) =>
  useQuery({
    ...operationQuery("threads.list", { search, limit: MATCHES }),
    enabled,
    placeholderData: keepPreviousData,
  });

const outdated = new Set<unknown>();

/** Asks again for what is shown of a thread, once for each burst of changes. Its diff costs more, and keeps its own pace. */
export function refreshThread(code: string): void {
  if (outdated.has(code)) return;
  outdated.add(code);
  setTimeout(() => {
    outdated.delete(code);
    queryClient.invalidateQueries({
      predicate: ({ queryKey: [name, input] }) =>
        name !== "threads.changes" && (input as { threadId?: string } | undefined)?.threadId === code,
    });
  }, BATCH_MS);
}

export function refreshThreadsAndParents(changed: ThreadSummary[]): void {
  const ids = new Set(changed.flatMap(({ id, parentId }) => [id, parentId]));
  for (const [, shown] of queryClient.getQueriesData<Thread>({ queryKey: ["threads.inspect"] }))
    if (shown && ids.has(shown.id)) refreshThread(shown.code);
}

export const stopThread = ({ code }: ThreadSummary) =>
  call("threads.stop", { threadId: code }).then(() => refreshThread(code));

export const setArchived = ({ code }: ThreadSummary, isArchived: boolean) =>
  act(isArchived ? "threads.archive" : "threads.unarchive", { threadId: code });
