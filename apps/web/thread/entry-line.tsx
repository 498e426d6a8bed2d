import {
  Box,
  Database,
  FoldVertical,
  GitFork,
  GitMerge,
  GitPullRequest,
  type LucideIcon,
  ShieldCheck,
  TriangleAlert,
} from "lucide-react";
import { createContext, type ReactNode, use } from "react";
import { Link } from "wouter";
import type { Entry } from "../api/threads.ts";
import { AskedMerge } from "../pane/pull-requests.tsx";
import { threadPath } from "../shell/places.ts";
import { bytes, labelOf } from "../text/format.ts";
import { Log } from "../text/log.tsx";
import { Markdown } from "../text/markdown.tsx";
import { OutLink } from "../text/out-link.tsx";
import { Fold } from "../ui/fold.tsx";
import { Attachments } from "./attachments.tsx";
import { Message } from "./message.tsx";

/** The code of the thread whose timeline this is. */
export const ShownThread = createContext("");

export function Line({
  icon: Icon,
  className = "text-muted",
  children,
}: {
  icon: LucideIcon;
  className?: string;
  children: ReactNode;
}) {
  return (
    <div className={`flex gap-2 py-1 ${className}`}>
      <Icon className="mt-0.5" />
      <p className="min-w-0 whitespace-pre-line wrap-anywhere">{children}</p>
    </div>
  );
}

/** An entry that stands by itself in the timeline. */
export function EntryLine({ entry, isReplaced }: { entry: Entry; isReplaced?: boolean }) {
  const threadId = use(ShownThread);
  switch (entry.type) {
    case "message":
      return <Message entry={entry} isReplaced={isReplaced} />;
    case "warning":
      return (
        <Line icon={TriangleAlert} className="text-warn">
          {entry.text}
        </Line>
      );
    case "file":
      return <Attachments attachments={[entry.attachment]} />;
    case "pull_request":
      return (
        <Line icon={GitPullRequest}>
          Opened <OutLink href={entry.url}>{`${entry.repository}#${entry.number}`}</OutLink>
        </Line>
      );
    case "confirm_merge":
      return (
        <div className="flex flex-wrap items-center gap-x-3">
          <Line icon={GitMerge}>
            Asks to merge <OutLink href={entry.url}>{`${entry.repository}#${entry.number}`}</OutLink>
          </Line>
          <AskedMerge threadId={threadId} url={entry.url} headSha={entry.headSha} />
        </div>
      );
    case "continued_from":
      return (
        <Line icon={GitFork}>
          Continues the conversation of{" "}
          <Link href={threadPath(entry.code)} className="link">
            {entry.code}
          </Link>
        </Line>
      );
    case "compaction":
      return (
        <Fold
          summary={
            <>
              <FoldVertical /> Summarized the conversation so far
            </>
          }
        >
          <Markdown text={entry.summary} />
        </Fold>
      );
    case "machine_created":
      return (
        <Line
          icon={Box}
        >{`Started a machine (${entry.size})${entry.fromSnapshot ? " from a snapshot" : ""}. ${entry.reason ?? ""}`}</Line>
      );
    case "service_died":
      return (
        <Fold
          summary={
            <span className="text-warn">
              The service {entry.service} ended ({entry.signal ?? `exit ${entry.exitCode}`})
            </span>
          }
        >
          <Log text={entry.log} fromEnd />
        </Fold>
      );
    case "tool_cache_saved":
      return <Line icon={Database}>{`Saved the tool cache ${entry.path} (${bytes(entry.bytes)})`}</Line>;
    case "tool_cache_skipped":
      return <Line icon={Database}>{`Did not save the tool cache ${entry.path}: ${entry.reason}`}</Line>;
    case "confirmation":
      return (
        <Line
          icon={ShieldCheck}
        >{`${entry.state === "pending" ? "Asked for confirmation" : labelOf(entry.state)}: ${entry.summary}`}</Line>
      );
    default:
      return null;
  }
}
