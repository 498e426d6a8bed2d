import { Archive, ArchiveRestore, Ellipsis, Link2, Lock, PanelRight } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { call } from "../api/client.ts";
import { refresh } from "../api/queries.ts";
import { setArchived, stopThread, type Thread, useThread } from "../api/threads.ts";
import { NEW_SIDE_CHAT, Pane } from "../pane/pane.tsx";
import { useIsPaneOpen } from "../shell/preferences.ts";
import { SHORTCUTS, useShortcut } from "../shell/shortcuts.ts";
import { useMatchesMedia } from "../shell/use-matches-media.ts";
import { dollars } from "../text/format.ts";
import { attempt, IconButton } from "../ui/button.tsx";
import { copyText } from "../ui/copying.tsx";
import { Badge } from "../ui/marks.tsx";
import { Menu } from "../ui/menu.tsx";
import { Loading } from "../ui/placeholders.tsx";
import { TopBar } from "../ui/top-bar.tsx";
import type { OpenSideChat } from "./branching.ts";
import { branchCommands, Conversation } from "./conversation.tsx";
import { SelectionMenu } from "./selection-menu.tsx";
import { StatusIcon } from "./status.tsx";

/** Beside the timeline where there is room, and remembered. Elsewhere it takes the timeline's place, when asked for. */
function usePane() {
  const isWide = useMatchesMedia("(min-width: 70rem)");
  const [beside, instead] = [useIsPaneOpen(), useState(false)];
  const [isOpen, setOpen] = isWide ? beside : instead;
  return { isWide, isOpen, setOpen };
}

export function ThreadPage({ code }: { code: string }) {
  const thread = useThread(code);
  return thread ? <LoadedThread thread={thread} /> : <Loading />;
}

function LoadedThread({ thread }: { thread: Thread }) {
  const { code } = thread;
  const pane = usePane();
  const [tab, setTab] = useState("overview");
  const [quote, setQuote] = useState<string>();

  const openSideChat: OpenSideChat = async ({ text, quote } = {}) => {
    const started = text ? await call("threads.side", { threadId: code, text, quote }) : undefined;
    if (started) await refresh("threads.inspect");
    setQuote(started ? undefined : quote);
    setTab(started?.code ?? NEW_SIDE_CHAT);
    pane.setOpen(true);
  };
  const toggleArchived = () => setArchived(thread, !thread.archived);
  useShortcut("side", () => openSideChat());
  useShortcut("pane", () => pane.setOpen(!pane.isOpen));
  useShortcut("stop", () => attempt(() => stopThread(thread)));
  useShortcut("archive", () => attempt(toggleArchived));

  const commands = branchCommands(thread, openSideChat);
  const items = [
    ...commands,
    {
      label: "Copy link",
      icon: Link2,
      action: () => copyText(location.href).then(() => toast("Link copied")),
    },
    {
      label: thread.archived ? "Unarchive" : "Archive",
      icon: thread.archived ? ArchiveRestore : Archive,
      keys: SHORTCUTS.archive.shown,
      action: toggleArchived,
    },
  ];
  return (
    <>
      <TopBar title={`${code} ${thread.title}`}>
        <StatusIcon thread={thread} />
        <span className="shrink-0 text-muted">{code}</span>
        <h1 className="truncate font-medium">{thread.title}</h1>
        {thread.isPrivate && <Lock role="img" aria-label="Private" className="text-muted" />}
        {thread.archived && <Badge>Archived</Badge>}
        <Menu align="start" trigger={<IconButton label="Thread menu" icon={Ellipsis} />} items={items} />
        <span className="ml-auto text-xs text-muted tabular-nums max-sm:invisible max-sm:w-0">
          {thread.dollars > 0 && dollars(thread.dollars)}
        </span>
        <IconButton
          label="Right pane"
          keys={SHORTCUTS.pane.shown}
          aria-pressed={pane.isOpen}
          icon={PanelRight}
          onClick={() => pane.setOpen(!pane.isOpen)}
        />
      </TopBar>
      <div className="flex min-h-0 flex-1">
        {(pane.isWide || !pane.isOpen) && <Conversation thread={thread} commands={commands} />}
        {pane.isOpen && <Pane {...{ thread, tab, setTab, quote, openSideChat }} isBeside={pane.isWide} />}
      </div>
      <SelectionMenu thread={thread} openSideChat={openSideChat} />
    </>
  );
}
