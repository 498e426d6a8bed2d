import clsx from "clsx";
import { Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { act, useMe } from "../api/queries.ts";
import type { EntryOf } from "../api/threads.ts";
import { useDraft } from "../shell/drafts.ts";
import { labelOf } from "../text/format.ts";
import { Markdown, Verbatim } from "../text/markdown.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { TextArea } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Avatar, When } from "../ui/marks.tsx";
import { type Attachment, Attachments } from "./attachments.tsx";
import { WakeEvent } from "./wake-event.tsx";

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
  // Kept outside the bubble, which is replaced when the agent reads the message.
  const [edit, setEdit] = useDraft(`edit.${messageId}`);
  const endEditing = () => setEdit(undefined);
  const isEditing = isEditable && edit !== undefined;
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
          {isEditable && !isEditing && <IconButton label="Edit" icon={Pencil} onClick={() => setEdit(text)} />}
          {!isEditing && actions}
        </span>
      </div>
      {isEditing ? (
        <Form
          submit={isPending ? "Save" : "Continue from here"}
          beside={<Button onClick={endEditing}>Cancel</Button>}
          onSubmit={() => act("messages.edit", { messageId, text: edit }).then(endEditing)}
        >
          <TextArea
            label="Your message"
            value={edit}
            onChange={({ target }) => setEdit(target.value)}
            hint={
              !isPending &&
              "The agent goes on from this point. The earlier version is kept, and files stay as they are now."
            }
            autoFocus
            required
          />
        </Form>
      ) : isVerbatim ? (
        <Verbatim text={text} />
      ) : (
        <Markdown text={text} />
      )}
      <Attachments attachments={attachments} />
    </article>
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
