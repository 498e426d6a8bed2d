import { useHotkeys } from "react-hotkeys-hook";
import { MOD } from "../text/format.ts";

export const SHORTCUTS = {
  search: { keys: "mod+k", shown: `${MOD}+K`, label: "Search and go anywhere" },
  newThread: { keys: "c", shown: "C", label: "New thread" },
  next: { keys: "j", shown: "J", label: "Next thread" },
  previous: { keys: "k", shown: "K", label: "Previous thread" },
  write: { keys: "r", shown: "R", label: "Write a message (Esc leaves the composer)" },
  archive: { keys: "shift+e", shown: "Shift+E", label: "Archive or unarchive" },
  stop: { keys: "mod+period", shown: `${MOD}+.`, label: "Stop the run" },
  side: { keys: "mod+shift+s", shown: `${MOD}+Shift+S`, label: "Open a side chat" },
  pane: { keys: "mod+i", shown: `${MOD}+I`, label: "Show or hide the right pane" },
};

/** One with a modifier also works while typing; none works behind a dialog or a menu. */
export function useShortcut(name: keyof typeof SHORTCUTS, action: () => void): void {
  const { keys } = SHORTCUTS[name];
  useHotkeys(keys, action, {
    preventDefault: true,
    enableOnFormTags: keys.startsWith("mod+"),
    ignoreEventWhen: ({ target }) => target instanceof Element && target.closest("[role=dialog], [role=menu]") !== null,
  });
}
