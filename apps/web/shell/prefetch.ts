import { operationQuery, queryClient } from "../api/queries.ts";
import { latestEntriesQuery } from "../thread/use-transcript.ts";

export function prefetchThread(code: string): Promise<void> {
  return queryClient.fetchQuery(operationQuery("threads.inspect", { threadId: code })).then(
    (thread) => queryClient.prefetchQuery(latestEntriesQuery(thread)),
    () => {},
  );
}

/** React holds back what has suspended for 300 ms, so the first screen's answers are waited for before it renders. */
export async function prefetch(path: string): Promise<void> {
  const code = /^\/threads\/([\w-]+)/.exec(path)?.[1];
  await Promise.all([
    queryClient.prefetchQuery(operationQuery("users.me", {})),
    queryClient.prefetchQuery(operationQuery("projects.list", {})),
    code && prefetchThread(code.toUpperCase()),
  ]);
  // The session's cookie is renewed here.
  fetch("/auth/get-session").catch(() => {});
}
