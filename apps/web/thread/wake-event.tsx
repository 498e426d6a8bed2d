import {
  Bot,
  GitPullRequest,
  Info,
  type LucideIcon,
  MessageSquare,
  SquareTerminal,
  Timer,
  Webhook,
  Zap,
} from "lucide-react";
import type { ReactNode } from "react";
import { labelOf } from "../text/format.ts";
import { Log } from "../text/log.tsx";
import { Fold } from "../ui/fold.tsx";

const SOURCE_ICONS: Record<string, LucideIcon> = {
  github: GitPullRequest,
  slack: MessageSquare,
  linear: MessageSquare,
  thread: Bot,
  timer: Timer,
  webhook: Webhook,
  "background command": SquareTerminal,
  rouse: Info,
};

interface WakeEventProps {
  source: string;
  author: string | null;
  text: string;
  children?: ReactNode;
}

/** What woke the thread, or was kept for it, that no person said to it. */
export function WakeEvent({ source, author, text, children }: WakeEventProps) {
  const Icon = SOURCE_ICONS[source] ?? Zap;
  const summary = (
    <>
      <Icon />
      <span className="shrink-0 font-medium text-ink">{labelOf(source)}</span>
      <span className="truncate">{`${author ? `${author}: ` : ""}${text.slice(0, 300)}`}</span>
      {children}
    </>
  );
  return (
    <div>
      <Fold summary={summary}>
        <Log text={text} className="mb-2 ml-5.5" />
      </Fold>
    </div>
  );
}
