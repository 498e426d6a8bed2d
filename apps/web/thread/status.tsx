import clsx from "clsx";
import {
  Circle,
  CircleAlert,
  CircleDashed,
  CircleDot,
  CirclePause,
  Clock,
  LoaderCircle,
  type LucideIcon,
} from "lucide-react";
import type { ThreadSummary } from "../api/threads.ts";

export function statusOf({ status, paused, needsPerson }: ThreadSummary): {
  label: string;
  icon: LucideIcon;
  colour: string;
} {
  const table: [applies: boolean, label: string, icon: LucideIcon, colour: string][] = [
    [status === "working", "Working", LoaderCircle, "text-accent"],
    [status === "queued", "Queued", CircleDashed, "text-muted"],
    [status === "failed", "Failed", CircleAlert, "text-bad"],
    [paused, "Paused", CirclePause, "text-warn"],
    [needsPerson, "Needs you", CircleDot, "text-warn"],
    [status === "waiting", "Waiting", Clock, "text-accent"],
  ];
  const [, label, icon, colour] = table.find(([applies]) => applies) ?? [true, "Idle", Circle, "text-muted"];
  return { label, icon, colour };
}

export function StatusIcon({ thread }: { thread: ThreadSummary }) {
  const { label, icon: Icon, colour } = statusOf(thread);
  return (
    <Icon
      role="img"
      aria-label={label}
      className={clsx(colour, thread.status === "working" && "motion-safe:animate-spin")}
    />
  );
}
