import { operationQuery, queryClient } from "../api/queries.ts";
import { latestEntriesQuery } from "../thread/use-transcript.ts";
import { SETTINGS_PATH } from "./places.ts";

export function prefetchThread(code: string): Promise<void> {
  return queryClient.fetchQuery(operationQuery("threads.inspect", { threadId: code })).then(
    (thread) => queryClient.prefetchQuery(latestEntriesQuery(thread)),
    () => {},
  );
}

/** Asks at once for all that the first screen needs, which rendering would ask for one thing after another. */
export async function prefetch(path: string): Promise<void> {
  const code = /^\/threads\/([\w-]+)/.exec(path)?.[1];
  await Promise.all([
    queryClient.prefetchQuery(operationQuery("users.me", {})),
    queryClient.prefetchQuery(operationQuery("projects.list", {})),
    code && prefetchThread(code.toUpperCase()),
    SETTINGS_PATH.test(path) && import("../settings/settings-routes.tsx"),
  ]);
  // The session's cookie is renewed here.
  fetch("/auth/get-session").catch(() => {});
}
