import { GitFork, MessagesSquare, ScrollText, Square } from "lucide-react";
import { call } from "../api/client.ts";
import { isBusy, refreshThread, stopThread, type Thread } from "../api/threads.ts";
import { Composer } from "../composer/composer.tsx";
import type { SlashCommand } from "../composer/suggestions.tsx";
import { SHORTCUTS } from "../shell/shortcuts.ts";
import { Button } from "../ui/button.tsx";
import { ActivityBar } from "./activity-bar.tsx";
import { forkThread, isOpenedForWriting, type OpenSideChat } from "./branching.ts";
import { Timeline } from "./timeline.tsx";

export function branchCommands(thread: Thread, openSideChat: OpenSideChat): SlashCommand[] {
  return [
    {
      name: "side",
      label: "Side chat",
      icon: MessagesSquare,
      keys: SHORTCUTS.side.shown,
      action: (text) => openSideChat({ text }),
    },
    { name: "fork", label: "Fork", icon: GitFork, action: (text) => forkThread(thread, { text }) },
    {
      name: "fork-summary",
      label: "Fork from a summary",
      icon: ScrollText,
      action: (text) => forkThread(thread, { text, summary: true }),
    },
  ];
}

/** A thread's timeline and composer. A side chat is one without commands. */
export function Conversation({ thread, commands }: { thread: Thread; commands?: SlashCommand[] }) {
  const { code } = thread;
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <Timeline thread={thread} />
      <div className="px-3 pb-3 md:px-4">
        <div className="mx-auto max-w-3xl">
          <ActivityBar thread={thread} />
          <Composer
            place={code}
            label={`Message ${code}`}
            placeholder={thread.archived ? "Write to bring this thread back…" : "Message the agent…"}
            model={thread.model}
            commands={commands}
            isAgentBusy={isBusy(thread)}
            startsFocused={!commands || isOpenedForWriting()}
            onSend={(message) =>
              call("threads.continue", { threadId: code, ...message }).then(() => refreshThread(code))
            }
          >
            {isBusy(thread) && (
              <Button icon={Square} action={() => stopThread(thread)}>
                Stop run
              </Button>
            )}
          </Composer>
        </div>
      </div>
    </div>
  );
}
