import { GitFork, MessagesSquare } from "lucide-react";
import { useEffect, useState } from "react";
import type { Thread } from "../api/threads.ts";
import { Button } from "../ui/button.tsx";
import { forkThread, type OpenSideChat } from "./branching.ts";

const MAX_QUOTE_CHARACTERS = 20_000;
const MENU_WIDTH_PX = 230;

function readSelection(): { quote: string; top: number; left: number } | undefined {
  const selection = getSelection();
  const quote = selection?.toString().trim();
  if (!selection || !quote || selection.isCollapsed || !selection.anchorNode?.parentElement?.closest("[data-quotable]"))
    return undefined;
  // Below the text, since a phone puts its own menu above.
  const { bottom, left } = selection.getRangeAt(0).getBoundingClientRect();
  return {
    quote: quote.slice(0, MAX_QUOTE_CHARACTERS),
    top: Math.min(bottom + 6, innerHeight - 48),
    left: Math.min(left, innerWidth - MENU_WIDTH_PX),
  };
}

/** Offers a side chat or a fork about the text that is selected in a timeline. */
export function SelectionMenu({ thread, openSideChat }: { thread: Thread; openSideChat: OpenSideChat }) {
  const [selected, setSelected] = useState<ReturnType<typeof readSelection>>();
  useEffect(() => {
    const leaving = new AbortController();
    for (const event of ["selectionchange", "scroll"])
      document.addEventListener(event, () => setSelected(readSelection()), { signal: leaving.signal, capture: true });
    return () => leaving.abort();
  }, []);
  if (!selected) return null;
  const { quote, ...position } = selected;
  const choose = (action: () => Promise<void>) => () => {
    getSelection()?.empty();
    return action();
  };
  return (
    <div
      role="toolbar"
      aria-label="Selected text"
      style={position}
      onMouseDown={(event) => event.preventDefault()}
      className="popup fixed flex p-0.5 select-none"
    >
      <Button look="quiet" icon={MessagesSquare} action={choose(() => openSideChat({ quote }))}>
        Ask in side chat
      </Button>
      <Button look="quiet" icon={GitFork} action={choose(() => forkThread(thread, { quote }))}>
        Fork
      </Button>
    </div>
  );
}
