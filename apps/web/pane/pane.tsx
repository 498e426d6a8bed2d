import clsx from "clsx";
import { MessagesSquare, Plus, X } from "lucide-react";
import { Tabs } from "radix-ui";
import { useMe } from "../api/queries.ts";
import { setArchived, type Thread, useThread } from "../api/threads.ts";
import { Composer } from "../composer/composer.tsx";
import { SHORTCUTS } from "../shell/shortcuts.ts";
import type { OpenSideChat } from "../thread/branching.ts";
import { Conversation } from "../thread/conversation.tsx";
import { StatusIcon } from "../thread/status.tsx";
import { IconButton } from "../ui/button.tsx";
import { Blank, Fallible, Loading } from "../ui/placeholders.tsx";
import { Changes } from "./changes.tsx";
import { Overview } from "./overview.tsx";

export const NEW_SIDE_CHAT = "new";

interface PaneProps {
  thread: Thread;
  /** "overview", "changes", NEW_SIDE_CHAT or a side chat's code. */
  tab: string;
  setTab(tab: string): void;
  quote?: string;
  openSideChat: OpenSideChat;
  isBeside: boolean;
}

function SideChat({ code }: { code: string }) {
  const thread = useThread(code);
  return thread ? <Conversation thread={thread} /> : <Loading />;
}

function NewSideChat({ thread, quote, openSideChat }: Pick<PaneProps, "thread" | "quote" | "openSideChat">) {
  return (
    <>
      <Blank icon={MessagesSquare} title="Ask on the side">
        A side chat knows this conversation, and does not disturb the agent.
      </Blank>
      <div className="space-y-2 p-3">
        {quote && (
          <blockquote className="line-clamp-4 border-l-2 border-edge pl-3 whitespace-pre-line text-muted">
            {quote}
          </blockquote>
        )}
        <Composer
          place={`side.${thread.code}`}
          label="Start a side chat"
          placeholder="Ask a question…"
          isTextOnly
          startsFocused
          onSend={({ text }) => openSideChat({ text, quote })}
        />
      </div>
    </>
  );
}

export function Pane(props: PaneProps) {
  const { thread, tab, setTab, openSideChat, isBeside } = props;
  const me = useMe();
  const sideChats = thread.children
    .filter(({ kind, owner, archived, code }) => kind === "side" && ((owner.id === me.id && !archived) || code === tab))
    .reverse();
  const sideChat = sideChats.find(({ code }) => code === tab);
  const width = tab === "overview" ? "w-80" : "w-[46%]";
  async function close() {
    setTab("overview");
    if (sideChat?.owner.id === me.id) await setArchived(sideChat, true);
  }
  return (
    <Tabs.Root value={tab} onValueChange={setTab} asChild>
      <aside
        aria-label="About this thread"
        className={clsx("flex min-w-0 flex-col", isBeside ? ["shrink-0 border-l", width] : "flex-1")}
      >
        <div className="flex h-11 shrink-0 items-center gap-1 px-2">
          <Tabs.List className="flex min-w-0 gap-0.5 overflow-x-auto [scrollbar-width:none]">
            <Tabs.Trigger value="overview" className="tab">
              Overview
            </Tabs.Trigger>
            <Tabs.Trigger value="changes" className="tab">
              Changes
            </Tabs.Trigger>
            {sideChats.map((chat) => (
              <Tabs.Trigger key={chat.code} value={chat.code} title={chat.title} className="tab">
                <StatusIcon thread={chat} />
                <span className="max-w-24 truncate">{chat.title}</span>
              </Tabs.Trigger>
            ))}
            {tab === NEW_SIDE_CHAT && (
              <Tabs.Trigger value={NEW_SIDE_CHAT} className="tab">
                New side chat
              </Tabs.Trigger>
            )}
          </Tabs.List>
          <IconButton
            label="New side chat"
            keys={SHORTCUTS.side.shown}
            icon={Plus}
            action={() => openSideChat()}
            className="mr-auto"
          />
          {(sideChat || tab === NEW_SIDE_CHAT) && <IconButton label="Close this side chat" icon={X} action={close} />}
        </div>
        <Tabs.Content
          key={tab}
          value={tab}
          className="relative flex min-h-0 flex-1 flex-col overflow-y-auto outline-none"
        >
          <Fallible>
            {tab === "overview" && <Overview thread={thread} setTab={setTab} />}
            {tab === "changes" && <Changes thread={thread} />}
            {tab === NEW_SIDE_CHAT && <NewSideChat {...props} />}
            {sideChat && <SideChat code={sideChat.code} />}
          </Fallible>
        </Tabs.Content>
      </aside>
    </Tabs.Root>
  );
}
