import type { LucideIcon } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { useThreadSearch } from "../api/threads.ts";
import { StatusIcon } from "../thread/status.tsx";
import type { MenuItem } from "../ui/menu.tsx";
import { isForInputMethod } from "./keys.ts";

export interface SlashCommand extends MenuItem {
  name: string;
  icon: LucideIcon;
  action(text?: string): Promise<void>;
}

interface Suggestion {
  word: string;
  mark: ReactNode;
  detail: string;
}

/** Completes a `/command` at the start of the text, or an `@thread` at the caret. */
export function useSuggestions(
  beforeCaret: string,
  commands: SlashCommand[],
  replace: (typed: string, word: string) => void,
) {
  const id = useId();
  const [moved, setMoved] = useState({ at: "", by: 0 });
  const [dismissedAt, dismissAt] = useState<string>();
  const typed = /(?<=^|\s)@[^\s@]{0,50}$|^\/[\w-]*$/.exec(beforeCaret)?.[0] ?? "";
  const { data } = useThreadSearch(typed.slice(1), typed.startsWith("@"));

  const all: Suggestion[] = typed.startsWith("@")
    ? (data?.threads ?? []).map((thread) => ({
        word: thread.code,
        mark: <StatusIcon thread={thread} />,
        detail: thread.title,
      }))
    : commands
        .filter(({ name }) => typed && `/${name}`.startsWith(typed))
        .map(({ name, label, icon: Icon }) => ({ word: `/${name}`, mark: <Icon />, detail: label }));
  const offered = dismissedAt === beforeCaret ? [] : all;
  const steps = moved.at === beforeCaret ? moved.by : 0;
  const active = offered.at(steps % offered.length);

  /** Whether the key was for the list. A command that has been typed in full is left to be sent. */
  function takeKey({ key, nativeEvent }: KeyboardEvent): boolean {
    if (!active || isForInputMethod(nativeEvent)) return false;
    if (key === "ArrowDown" || key === "ArrowUp")
      setMoved({ at: beforeCaret, by: steps + (key === "ArrowDown" ? 1 : -1) });
    else if (key === "Escape") dismissAt(beforeCaret);
    else if (key === "Tab" || (key === "Enter" && active.word !== typed)) replace(typed, active.word);
    else return false;
    return true;
  }

  const list = active && (
    <div id={id} role="listbox" aria-label="Suggestions" className="popup absolute inset-x-0 bottom-full mb-1">
      {offered.map(({ word, mark, detail }) => (
        <button
          key={word}
          id={id + word}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={word === active.word}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => replace(typed, word)}
          className="option w-full hover:bg-hover"
        >
          {mark}
          <span className="shrink-0 font-medium">{word}</span>
          <span className="truncate text-muted">{detail}</span>
        </button>
      ))}
    </div>
  );
  return { list, takeKey, aria: active && { "aria-controls": id, "aria-activedescendant": id + active.word } };
}
