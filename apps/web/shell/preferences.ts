// What each browser remembers for itself.
import useLocalStorageState from "use-local-storage-state";
import { DEFAULT_KEYS, type KeyBindings } from "../composer/keys.ts";

export const THEMES = ["system", "light", "dark"] as const;

export const useTheme = () => useLocalStorageState<(typeof THEMES)[number]>("rouse.theme", { defaultValue: "system" });
export const useKeyBindings = () => useLocalStorageState<KeyBindings>("rouse.keys", { defaultValue: DEFAULT_KEYS });
export const useLastProject = () => useLocalStorageState<string>("rouse.project");
export const useIsPaneOpen = () => useLocalStorageState("rouse.pane", { defaultValue: true });
