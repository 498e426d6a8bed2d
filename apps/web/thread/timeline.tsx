import { ArrowDown, CircleAlert, CirclePause, CircleStop, History } from "lucide-react";
import { memo, useCallback, useDeferredValue, useMemo, useRef, useState } from "react";
import type { Thread } from "../api/threads.ts";
import { dollars, duration } from "../text/format.ts";
import { Markdown } from "../text/markdown.tsx";
import { attempt, Button, IconButton } from "../ui/button.tsx";
import { Fold } from "../ui/fold.tsx";
import { Loading } from "../ui/placeholders.tsx";
import { Confirmations } from "./confirmations.tsx";
import { EntryLine, Line, ShownThread } from "./entry-line.tsx";
import { LastLine } from "./last-line.tsx";
import { PendingMessages } from "./pending-messages.tsx";
import { SetupLine, Steps } from "./steps.tsx";
import { type Row, toRows } from "./to-rows.ts";
import { useTranscript } from "./use-transcript.ts";

const AWAY_FROM_END_PX = 300;

function Ending({ entry: { outcome, text, at }, turn }: Extract<Row, { kind: "ending" }>) {
  return (
    <>
      {outcome === "failed" && (
        <Line icon={CircleAlert} className="text-bad">
          {text}
        </Line>
      )}
      {outcome === "paused" && (
        <Line icon={CirclePause} className="text-warn">
          {text}
        </Line>
      )}
      {outcome === "stopped" && <Line icon={CircleStop}>Stopped</Line>}
      {turn && (
        <p className="pb-2 text-xs text-muted">
          Worked for {duration(Date.parse(at) - Date.parse(turn.startedAt))}
          {turn.dollars > 0 && ` · ${dollars(turn.dollars)}`}
        </p>
      )}
    </>
  );
}

const StillEntry = memo(EntryLine);

function RowView({ row, isLive, isReplaced }: { row: Row; isLive: boolean; isReplaced?: boolean }) {
  switch (row.kind) {
    case "entry":
      return <StillEntry entry={row.entry} isReplaced={isReplaced} />;
    case "answer":
      return (
        <div className="py-1.5">
          <Markdown text={row.text} />
        </div>
      );
    case "steps":
      return <Steps steps={row.steps} isLive={isLive} />;
    case "setup":
      return <SetupLine setup={row.setup} isLive={isLive} />;
    case "ending":
      return <Ending {...row} />;
    case "earlier":
      return (
        <Fold
          summary={
            <>
              <History /> Earlier version
            </>
          }
        >
          <div className="ml-1.5 border-l pl-3.5">
            <RowList rows={row.rows} isWorking={false} isReplaced />
          </div>
        </Fold>
      );
  }
}

const RowList = memo(({ rows, isWorking, isReplaced }: { rows: Row[]; isWorking: boolean; isReplaced?: boolean }) => {
  const lastEnding = rows.findLastIndex(({ kind }) => kind === "ending");
  return rows.map((row, index) => (
    <RowView
      key={`${row.seq} ${row.kind}`}
      row={row}
      isLive={isWorking && index > lastEnding}
      isReplaced={isReplaced}
    />
  ));
});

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
          {loadEarlier && <Earlier load={loadEarlier} />}
          <ShownThread value={thread.code}>
            <RowList rows={rows} isWorking={thread.status === "working"} />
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
