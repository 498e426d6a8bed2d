import clsx from "clsx";
import {
  Bot,
  GitPullRequest,
  Info,
  type LucideIcon,
  MessageSquare,
  Pencil,
  SquareTerminal,
  Timer,
  Webhook,
  Zap,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { act, useMe } from "../api/queries.ts";
import type { EntryOf } from "../api/threads.ts";
import { labelOf } from "../text/format.ts";
import { Log } from "../text/log.tsx";
import { Markdown } from "../text/markdown.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { Fold } from "../ui/fold.tsx";
import { Form, TextArea } from "../ui/form.tsx";
import { Avatar, When } from "../ui/marks.tsx";
import { type Attachment, Attachments } from "./attachments.tsx";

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

interface BubbleProps {
  messageId: string;
  author: string | null;
  source: string;
  text: string;
  attachments?: Attachment[];
  /** It has not been read yet. */
  isPending?: boolean;
  /** Markdown can hide words, such as in a link's definition, from whoever must decide on them. */
  isVerbatim?: boolean;
  isEditable: boolean;
  remark: ReactNode;
  actions?: ReactNode;
}

export function Bubble({
  messageId,
  author,
  source,
  text,
  attachments,
  isPending,
  isVerbatim,
  isEditable,
  remark,
  actions,
}: BubbleProps) {
  const [isEditing, setEditing] = useState(false);
  const name = author ?? labelOf(source);
  return (
    <article
      className={clsx(
        "group my-2 rounded-lg border px-3.5 pt-2 pb-3",
        isPending ? "border-dashed border-edge" : "bg-inset",
      )}
    >
      <div className="mb-1 flex min-h-7 flex-wrap items-center gap-x-2">
        <Avatar name={name} />
        <span className="font-medium">{name}</span>
        <span className="flex items-center gap-2 text-xs text-muted">
          {source !== "api" && author && <span>in {labelOf(source)}</span>}
          {remark}
        </span>
        <span
          className={clsx(
            "-mr-1.5 ml-auto flex gap-1",
            !isPending && "group-hover:opacity-100 focus-within:opacity-100 pointer-fine:opacity-0",
          )}
        >
          {isEditable && !isEditing && <IconButton label="Edit" icon={Pencil} onClick={() => setEditing(true)} />}
          {!isEditing && actions}
        </span>
      </div>
      {isEditing ? (
        <Form
          submit={isPending ? "Save" : "Continue from here"}
          beside={<Button onClick={() => setEditing(false)}>Cancel</Button>}
          onSubmit={({ text = "" }) => act("messages.edit", { messageId, text }).then(() => setEditing(false))}
        >
          <TextArea
            label="Your message"
            name="text"
            defaultValue={text}
            hint={
              !isPending &&
              "The agent goes on from this point. The earlier version is kept, and files stay as they are now."
            }
            autoFocus
            required
          />
        </Form>
      ) : isVerbatim ? (
        <p className="whitespace-pre-wrap wrap-anywhere">{text}</p>
      ) : (
        <Markdown text={text} />
      )}
      <Attachments attachments={attachments} />
    </article>
  );
}

/** What woke the thread, or was kept for it, that no person said to it. */
export function WakeEvent({
  source,
  author,
  text,
  children,
}: Pick<BubbleProps, "source" | "author" | "text"> & { children?: ReactNode }) {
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

export function Message({ entry, isReplaced }: { entry: EntryOf<"message">; isReplaced?: boolean }) {
  const me = useMe();
  if (!entry.userId && !entry.isInstruction) {
    return (
      <WakeEvent {...entry}>
        <When at={entry.at} className="ml-auto text-xs" />
      </WakeEvent>
    );
  }
  return <Bubble {...entry} isEditable={entry.userId === me.id && !isReplaced} remark={<When at={entry.at} />} />;
}
