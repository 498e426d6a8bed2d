import { ArrowDown } from "lucide-react";
import { startTransition, useCallback, useDeferredValue, useEffect, useMemo, useRef, useState } from "react";
import type { Thread } from "../api/threads.ts";
import { Markdown } from "../text/markdown.tsx";
import { attempt, Button, IconButton } from "../ui/button.tsx";
import { Loading } from "../ui/placeholders.tsx";
import { Confirmations } from "./confirmations.tsx";
import { ShownThread } from "./entry-line.tsx";
import { LastLine } from "./last-line.tsx";
import { PendingMessages } from "./pending-messages.tsx";
import { RowList } from "./row-list.tsx";
import { toRows } from "./to-rows.ts";
import { useTranscript } from "./use-transcript.ts";

const AWAY_FROM_END_PX = 300;
/** About a screenful. These are drawn first, and the rows above them when the browser has time. */
const FIRST_ROWS = 16;

/** Loads what came before as soon as it is scrolled into view. */
function Earlier({ load }: { load(): Promise<void> }) {
  const observe = useCallback(
    (element: HTMLDivElement) => {
      const observer = new IntersectionObserver(([seen]) => seen?.isIntersecting && attempt(load));
      observer.observe(element);
      return () => observer.disconnect();
    },
    [load],
  );
  return (
    <div ref={observe} className="py-2 text-center [overflow-anchor:none]">
      <Button look="quiet" action={load}>
        Show earlier
      </Button>
    </div>
  );
}

export function Timeline({ thread }: { thread: Thread }) {
  const { entries, liveText, loadEarlier } = useTranscript(thread);
  const rows = useMemo(() => toRows(entries ?? [], thread.id), [entries, thread.id]);
  const streamed = useDeferredValue(liveText);
  const scroller = useRef<HTMLElement>(null);
  const [isAway, setAway] = useState(false);
  const [isWhole, setWhole] = useState(false);
  useEffect(() => entries && startTransition(() => setWhole(true)), [entries]);
  if (!entries) return <Loading />;
  const mayAwaitConfirmation = loadEarlier !== undefined || entries.some(({ type }) => type === "confirmation");
  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      {/* Reversed, so that the browser itself opens it at its end and keeps it there. */}
      <section
        ref={scroller}
        aria-label={`Timeline of ${thread.code}`}
        tabIndex={0}
        onScroll={({ currentTarget }) => setAway(currentTarget.scrollTop < -AWAY_FROM_END_PX)}
        className="flex flex-1 flex-col-reverse overflow-y-auto px-4 outline-none"
      >
        <div data-quotable className="mx-auto mb-auto w-full max-w-3xl py-4">
          {isWhole && loadEarlier && <Earlier load={loadEarlier} />}
          <ShownThread value={thread.code}>
            <RowList rows={isWhole ? rows : rows.slice(-FIRST_ROWS)} isWorking={thread.status === "working"} />
          </ShownThread>
          {liveText && (
            <div className="py-1.5">
              <Markdown text={streamed} />
            </div>
          )}
          {mayAwaitConfirmation && <Confirmations threadId={thread.code} />}
          <PendingMessages thread={thread} entries={entries} />
          <LastLine thread={thread} />
        </div>
      </section>
      {isAway && (
        <IconButton
          label="Go to the end"
          look="plain"
          icon={ArrowDown}
          onClick={() => scroller.current?.scrollTo({ top: 0 })}
          className="absolute bottom-3 left-1/2 -translate-x-1/2 rounded-full! shadow-float"
        />
      )}
    </div>
  );
}
