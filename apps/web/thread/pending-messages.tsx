import { Trash2 } from "lucide-react";
import { act, useAnswerSoon, useMe } from "../api/queries.ts";
import type { Entry, Thread } from "../api/threads.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Badge } from "../ui/marks.tsx";
import { Bubble } from "./message.tsx";
import { WakeEvent } from "./wake-event.tsx";

const WHEN_READ: Record<string, string> = {
  steer: "Read after this step",
  queue: "Queued for the next turn",
  interrupt: "Interrupting",
  context: "Read with the next message",
};

/** What the agent has not read yet. */
export function PendingMessages({ thread, entries }: { thread: Thread; entries: Entry[] }) {
  const me = useMe();
  const { messages = [] } = useAnswerSoon("messages.list", { threadId: thread.code }) ?? {};
  const isRead = (id: string) => entries.some((entry) => entry.type === "message" && entry.messageId === id);
  return messages
    .filter(({ id }) => !isRead(id))
    .map(({ id: messageId, held, ...message }) => {
      if (!message.userId && !held) {
        return (
          <WakeEvent key={messageId} {...message}>
            <span className="ml-auto shrink-0 text-xs">Unread</span>
          </WakeEvent>
        );
      }
      const isMine = message.userId === me.id;
      const actions = (
        <>
          {isMine && (
            <IconButton label="Withdraw" icon={Trash2} action={() => act("messages.withdraw", { messageId })} />
          )}
          {isMine && !held && <Button action={() => act("messages.sendNow", { messageId })}>Send now</Button>}
          {held && thread.owner.id === me.id && (
            <>
              <Button action={() => act("messages.decline", { messageId })}>Decline</Button>
              <Button look="primary" action={() => act("messages.allow", { messageId })}>
                Allow
              </Button>
            </>
          )}
        </>
      );
      const remark = held ? <Badge tone="warn">Held for {thread.owner.name}</Badge> : WHEN_READ[message.mode];
      return (
        <Bubble
          key={messageId}
          {...message}
          {...{ messageId, actions, remark }}
          isEditable={isMine}
          isVerbatim={held}
          isPending
        />
      );
    });
}
