import { Archive, ArchiveRestore, CornerDownRight } from "lucide-react";
import { useRef, useState } from "react";
import { Virtuoso, type VirtuosoHandle } from "react-virtuoso";
import { Link, useLocation } from "wouter";
import { setArchived, type ThreadSummary } from "../api/threads.ts";
import { StatusIcon } from "../thread/status.tsx";
import { Button } from "../ui/button.tsx";
import { When } from "../ui/marks.tsx";
import { threadPath } from "./places.ts";
import { prefetchThread } from "./prefetch.ts";
import { useShortcut } from "./shortcuts.ts";
import { type ThreadFilter, useThreadList } from "./use-thread-list.ts";

const ROW_PX = 32;
const VIEWS = { all: "All", mine: "Mine", archived: "Archived" } as const;

function ThreadRow({ thread, isOpen }: { thread: ThreadSummary; isOpen: boolean }) {
  const { code, title, archived } = thread;
  return (
    <div className="group relative px-2">
      <Link
        href={threadPath(code)}
        title={`${code} ${title}`}
        aria-current={isOpen ? "page" : undefined}
        onPointerDown={() => prefetchThread(code)}
        className="nav-link"
      >
        <StatusIcon thread={thread} />
        {thread.parentId && <CornerDownRight className="-mr-1 size-3! text-muted" />}
        <span className="mr-auto truncate">{title}</span>
        <When at={thread.activeAt} isBare className="min-w-5 text-right text-xs group-hover:invisible" />
      </Link>
      <Button
        look="quiet"
        aria-label={`${archived ? "Unarchive" : "Archive"} ${code}`}
        icon={archived ? ArchiveRestore : Archive}
        action={() => setArchived(thread, !archived)}
        className="invisible absolute top-0.5 right-2.5 px-1.5! group-hover:visible"
      />
    </div>
  );
}

export function ThreadList({ changed }: { changed: Map<string, ThreadSummary> }) {
  const [filter, setFilter] = useState<ThreadFilter>({ view: "all", search: "" });
  const { urgent, others, fault, isLoaded, loadMore } = useThreadList(filter, changed);
  const [path, navigate] = useLocation();
  const list = useRef<VirtuosoHandle>(null);
  const titled = (title: string, threads: ThreadSummary[]) => (threads.length > 0 ? [title, ...threads] : []);
  const rows = urgent.length > 0 ? [...titled("Needs you", urgent), ...titled("Recent", others)] : others;

  function move(by: number) {
    const threads = [...urgent, ...others];
    const next = threads[threads.findIndex(({ code }) => threadPath(code) === path) + by];
    if (!next) return;
    navigate(threadPath(next.code));
    list.current?.scrollIntoView({ index: rows.indexOf(next) });
  }
  useShortcut("next", () => move(1));
  useShortcut("previous", () => move(-1));

  return (
    <>
      <div className="space-y-1.5 px-2 pb-1.5">
        <input
          type="search"
          aria-label="Search threads"
          placeholder="Search threads…"
          maxLength={500}
          onChange={({ target }) => setFilter({ ...filter, search: target.value.trim() })}
          className="control border-line"
        />
        <div className="flex gap-0.5 text-xs">
          {(Object.keys(VIEWS) as ThreadFilter["view"][]).map((view) => (
            <button
              key={view}
              type="button"
              aria-pressed={view === filter.view}
              onClick={() => setFilter({ ...filter, view })}
              className="tab h-6 px-2 aria-pressed:bg-active aria-pressed:text-ink"
            >
              {VIEWS[view]}
            </button>
          ))}
        </div>
      </div>
      {fault && (
        <p role="alert" className="px-4 py-2 text-bad">
          The list could not be loaded. {fault}
        </p>
      )}
      {isLoaded && rows.length === 0 && (
        <p className="px-4 py-2 text-muted">{filter.search ? "Nothing matches." : "No threads here."}</p>
      )}
      <Virtuoso
        ref={list}
        className="flex-1 outline-none"
        data={rows}
        fixedItemHeight={ROW_PX}
        increaseViewportBy={6 * ROW_PX}
        endReached={loadMore}
        computeItemKey={(_, row) => (typeof row === "string" ? row : row.id)}
        itemContent={(_, row) =>
          typeof row === "string" ? (
            <h2 className="flex h-8 items-end px-4 pb-1 text-xs font-medium text-muted">{row}</h2>
          ) : (
            <ThreadRow thread={row} isOpen={threadPath(row.code) === path} />
          )
        }
      />
    </>
  );
}
