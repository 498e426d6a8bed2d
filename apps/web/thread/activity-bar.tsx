import { Bot, Clock, Eye, GitPullRequest, type LucideIcon, SquareTerminal, Timer } from "lucide-react";
import type { ReactNode } from "react";
import { act } from "../api/queries.ts";
import type { Thread } from "../api/threads.ts";
import { Button } from "../ui/button.tsx";
import { When } from "../ui/marks.tsx";
import { WaitLabel } from "./last-line.tsx";

const ICONS: Record<string, LucideIcon> = {
  watch: Eye,
  command: SquareTerminal,
  timer: Timer,
  subagent: Bot,
  crew: Bot,
  checks: GitPullRequest,
  review: GitPullRequest,
};

function Item({ kind, label, children }: { kind: string; label: ReactNode; children?: ReactNode }) {
  const Icon = ICONS[kind] ?? Clock;
  return (
    <li className="flex min-h-7 items-center gap-2">
      <Icon />
      <span className="mr-auto truncate">{label}</span>
      {children}
    </li>
  );
}

/** All that still runs for a thread. */
export function ActivityBar({ thread }: { thread: Thread }) {
  const { waitingOn, activity, code } = thread;
  if (waitingOn.length + activity.length === 0) return null;
  return (
    <ul
      aria-label="Activity"
      tabIndex={0}
      className="mx-2 max-h-32 overflow-y-auto rounded-t-lg border border-b-0 bg-inset py-0.5 pr-1 pl-3 text-xs text-muted"
    >
      {waitingOn.map((wait) => (
        <Item key={`${wait.kind} ${wait.key}`} kind={wait.kind} label={<WaitLabel thread={thread} wait={wait} />} />
      ))}
      {activity.map(({ id, kind, label, until }) => (
        <Item key={id} kind={kind} label={label}>
          {kind === "watch" && until && (
            <span className="shrink-0 max-sm:hidden">
              Ends <When at={until} />
            </span>
          )}
          {kind === "watch" && (
            <Button look="quiet" action={() => act("threads.stopWatching", { threadId: code, watchId: id })}>
              Stop watching
            </Button>
          )}
        </Item>
      ))}
    </ul>
  );
}
