import { Clock } from "lucide-react";
import { Link } from "wouter";
import type { Thread } from "../api/threads.ts";
import { threadPath } from "../shell/places.ts";
import { OutLink } from "../text/out-link.tsx";
import { Spinner } from "../ui/button.tsx";
import { Line } from "./entry-line.tsx";

/** A wait's label, with the subagent or pull request that it names as a link. */
export function WaitLabel({ thread, wait: { key, label } }: { thread: Thread; wait: Thread["waitingOn"][number] }) {
  const child = thread.children.find(({ code }) => code === key);
  const mention = child?.code ?? /[\w./-]+#\d+/.exec(label)?.[0];
  if (!mention || !label.includes(mention)) return label;
  const pull = thread.pullRequests.find(({ repository, number }) => `/${repository}#${number}`.endsWith(`/${mention}`));
  const [before, ...after] = label.split(mention);
  return (
    <>
      {before}
      {child ? (
        <Link href={threadPath(mention)} className="link">
          {mention}
        </Link>
      ) : (
        <OutLink href={pull?.url}>{mention}</OutLink>
      )}
      {after.join(mention)}
    </>
  );
}

const QUEUE_REASONS: Record<string, string> = {
  worker: "Starting…",
  workspace_image: "Queued until the workspace image is ready",
};

export function LastLine({ thread }: { thread: Thread }) {
  const { status, queueReason, waitingOn } = thread;
  const progress = queueReason
    ? (QUEUE_REASONS[queueReason] ?? `Queued: ${queueReason.replaceAll("_", " ")}`)
    : "Working…";
  return (
    <div role="status">
      {(status === "working" || status === "queued") && (
        <p className="flex h-7 items-center gap-2 text-muted">
          <Spinner /> {progress}
        </p>
      )}
      {status === "waiting" &&
        waitingOn.map((wait) => (
          <Line key={`${wait.kind} ${wait.key}`} icon={Clock}>
            <WaitLabel thread={thread} wait={wait} />
          </Line>
        ))}
    </div>
  );
}
