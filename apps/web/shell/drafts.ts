// What has been written and not sent. It outlives a reload.
import useLocalStorageState from "use-local-storage-state";

const draftKey = (place: string): string => `rouse.draft.${place}`;

export const useDraft = <Value = string>(place: string) =>
  useLocalStorageState<Value | undefined>(draftKey(place), { storageSync: false });

export const readDraft = <Value>(place: string): Value | null =>
  JSON.parse(localStorage.getItem(draftKey(place)) ?? "null");

export const leaveDraft = (place: string, text: string): void =>
  localStorage.setItem(draftKey(place), JSON.stringify(text));

/** For signing out, since the browser's next user may be someone else. */
export function forgetDrafts(): void {
  for (const key of Object.keys(localStorage)) if (key.startsWith(draftKey(""))) localStorage.removeItem(key);
}
