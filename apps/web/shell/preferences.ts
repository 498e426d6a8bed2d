// What each browser remembers for itself.
import useLocalStorageState from "use-local-storage-state";
import { DEFAULT_KEYS, type KeyBindings } from "../composer/keys.ts";

export const THEMES = ["system", "light", "dark"] as const;

export const useTheme = () => useLocalStorageState<(typeof THEMES)[number]>("rouse.theme", { defaultValue: "system" });
export const useKeyBindings = () => useLocalStorageState<KeyBindings>("rouse.keys", { defaultValue: DEFAULT_KEYS });
export const useLastProject = () => useLocalStorageState<string>("rouse.project");
export const useIsPaneOpen = () => useLocalStorageState("rouse.pane", { defaultValue: true });

const draftKey = (place: string): string => `rouse.draft.${place}`;
/** Text that has not been sent outlives a reload. */
export const useDraft = (place: string) => useLocalStorageState<string>(draftKey(place), { storageSync: false });
export const leaveDraft = (place: string, text: string): void =>
  localStorage.setItem(draftKey(place), JSON.stringify(text));

/** For signing out, since the browser's next user may be someone else. */
export function forgetDrafts(): void {
  for (const key of Object.keys(localStorage)) if (key.startsWith(draftKey(""))) localStorage.removeItem(key);
}
