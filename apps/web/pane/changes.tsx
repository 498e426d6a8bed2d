import { FileDiff } from "lucide-react";
import { lazy, useDeferredValue, useEffect } from "react";
import { refresh, useOwnAnswer } from "../api/queries.ts";
import type { Thread } from "../api/threads.ts";
import { Notice } from "../ui/marks.tsx";
import { Blank, Loading } from "../ui/placeholders.tsx";

const Patch = lazy(() => import("../text/diff.tsx"));
const WHILE_WORKING_MS = 4000;

export function Changes({ thread }: { thread: Thread }) {
  const isWorking = thread.status === "working";
  const latest = useOwnAnswer("threads.changes", { threadId: thread.code }, isWorking && WHILE_WORKING_MS);
  // Deferred, so that the spinner also stays while the code that draws a patch is fetched.
  const shown = useDeferredValue(latest, null);
  useEffect(() => () => void (isWorking && refresh("threads.changes")), [isWorking]);
  if (!shown) return <Loading />;
  const { source, changes } = shown;
  const caveat = source === "pushed" && "The machine is not running, so only what was pushed is shown.";
  if (changes.length === 0)
    return (
      <Blank icon={FileDiff} title="No changes">
        {caveat}
      </Blank>
    );
  return (
    <div className="space-y-4 px-3 pb-4">
      {caveat && <Notice tone="plain">{caveat}</Notice>}
      {changes.map(({ repository, branch, patch, isCut }) => (
        <section key={`${repository} ${branch}`} className="space-y-2">
          <h2 className="truncate px-1 font-medium">
            {repository} <span className="ml-1 font-mono text-xs font-normal text-muted">{branch}</span>
          </h2>
          <Patch patch={patch} />
          {isCut && <Notice>The diff is too long to show in full.</Notice>}
        </section>
      ))}
    </div>
  );
}
