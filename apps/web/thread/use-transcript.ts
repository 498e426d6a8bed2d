import { queryOptions } from "@tanstack/react-query";
import { useCallback, useEffect, useState } from "react";
import { call, openStream } from "../api/client.ts";
import { keepFollowing } from "../api/keep-following.ts";
import { queryClient } from "../api/queries.ts";
import { type Entry, refreshThread, type Thread } from "../api/threads.ts";

/** However long a thread is, it opens on this many entries. */
const FIRST_PAGE = 60;
const EARLIER_PAGE = 200;

/** A stretch of a transcript never changes. */
export function latestEntriesQuery({ code, lastSeq }: Thread) {
  return queryOptions({
    queryKey: ["latest entries", code, lastSeq],
    queryFn: () =>
      call("threads.events", { threadId: code, after: Math.max(0, lastSeq - FIRST_PAGE), limit: FIRST_PAGE }),
    staleTime: "static",
  });
}

/** A fork numbers its entries on from its original's. */
const isBeginning = (entry: Entry, thread: Pick<Thread, "id">): boolean =>
  entry.seq === 1 || (entry.type === "continued_from" && entry.threadId !== thread.id);

/** The end of a thread's transcript, kept live. After a break it goes on from the last entry that it has. */
export function useTranscript(given: Thread) {
  const [thread] = useState(given);
  const [entries, setEntries] = useState<Entry[] | undefined>(
    () => queryClient.getQueryData(latestEntriesQuery(thread).queryKey)?.events,
  );
  const [liveText, setLiveText] = useState("");

  useEffect(() => {
    const leaving = new AbortController();
    let seen: number | undefined;
    keepFollowing(
      {
        async open(signal) {
          if (seen === undefined) {
            const { events } = await queryClient.fetchQuery(latestEntriesQuery(thread));
            seen = events.at(-1)?.seq ?? 0;
            setEntries(events);
          }
          return openStream("threads.follow", { threadId: thread.code, after: seen }, signal);
        },
        onItem(item) {
          if (item.type === "text") return setLiveText((text) => text + item.text);
          if (["assistant", "warning", "turn_ended"].includes(item.type)) setLiveText("");
          seen = item.seq;
          setEntries((earlier = []) => [...earlier, item]);
          refreshThread(thread.code);
        },
        // What was streamed meanwhile is missed, until the whole answer is stored.
        onConnection: (state) => state === "open" && setLiveText((text) => text && `${text} … `),
      },
      leaving.signal,
    );
    return () => leaving.abort();
  }, [thread]);

  const [first] = entries ?? [];
  const firstSeq = first?.seq ?? 1;
  const loadEarlier = useCallback(async () => {
    const after = Math.max(0, firstSeq - 1 - EARLIER_PAGE);
    const { events } = await call("threads.events", { threadId: thread.code, after, limit: firstSeq - 1 - after });
    setEntries((later = []) => [...events.filter(({ seq }) => seq < (later[0]?.seq ?? 0)), ...later]);
  }, [thread, firstSeq]);

  return { entries, liveText, loadEarlier: first && !isBeginning(first, thread) ? loadEarlier : undefined };
}
