import { useEffect, useMemo, useState } from "react";
import { openStream } from "../api/client.ts";
import { keepFollowing } from "../api/keep-following.ts";
import { queryClient, useAnswerSoon, useMe, usePages } from "../api/queries.ts";
import { refreshThreadsAndParents, type ThreadSummary } from "../api/threads.ts";

export interface ThreadFilter {
  view: "all" | "mine" | "archived";
  search: string;
}

/** The latest word on each thread that has changed since the lists were fetched. */
export function useThreadFeed() {
  const [changed, setChanged] = useState(new Map<string, ThreadSummary>());
  const [isConnected, setConnected] = useState(true);
  useEffect(() => {
    const leaving = new AbortController();
    keepFollowing(
      {
        open: (signal) => openStream("threads.feed", {}, signal),
        onItem({ threads }) {
          // An empty batch says that the hub is listening: anything before it may have been missed.
          if (threads.length === 0) {
            setChanged(new Map());
            queryClient.invalidateQueries(
              { predicate: ({ queryKey: [name] }) => /^(threads|messages)\./.test(String(name)) },
              { cancelRefetch: false },
            );
          }
          setChanged((earlier) => new Map([...earlier, ...threads.map((thread) => [thread.id, thread] as const)]));
          refreshThreadsAndParents(threads);
        },
        onConnection(state) {
          setConnected(state === "open");
          if (state === "refused") queryClient.invalidateQueries();
        },
      },
      leaving.signal,
    );
    return () => leaving.abort();
  }, []);
  return { changed, isConnected };
}

/** The threads that need the user, and then the rest, a page at a time. */
export function useThreadList({ view, search }: ThreadFilter, changed: Map<string, ThreadSummary>) {
  const me = useMe();
  const archived = view === "archived";
  const pages = usePages("threads.list", { archived, mine: view === "mine", search, limit: 60 });
  const urgent = useAnswerSoon("threads.list", { archived: false, mine: true, needsPerson: true, limit: 200 });
  const groups = useMemo(() => {
    const found = pages.data?.pages.flatMap(({ threads }) => threads) ?? [];
    const candidates = search ? found : [...found, ...(urgent?.threads ?? []), ...changed.values()];
    const latest = new Map(candidates.map((thread) => [thread.id, changed.get(thread.id) ?? thread]));
    const needsMe = (thread: ThreadSummary) => thread.needsPerson && thread.owner.id === me.id && !thread.archived;
    const shown = [...latest.values()]
      .filter((thread) => thread.archived === archived && (view !== "mine" || thread.owner.id === me.id))
      // A side chat is a tab of its thread.
      .filter((thread) => thread.kind !== "side" || search || needsMe(thread))
      .sort((left, right) => Date.parse(right.activeAt) - Date.parse(left.activeAt));
    return { urgent: shown.filter(needsMe), others: shown.filter((thread) => !needsMe(thread)) };
  }, [pages.data, urgent, changed, search, view, archived, me.id]);
  return {
    ...groups,
    fault: pages.error?.message,
    isLoaded: pages.data !== undefined,
    loadMore: () => pages.hasNextPage && pages.fetchNextPage({ cancelRefetch: false }),
  };
}
