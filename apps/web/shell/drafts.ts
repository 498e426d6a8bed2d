// What has been written and not sent. Each tab has its own, in sessionStorage, where it outlives a reload. A tab that
// closes leaves its drafts in localStorage, for the next that shows their place.
import { useCallback, useMemo, useSyncExternalStore } from "react";

const draftKey = (place: string): string => `rouse.draft.${place}`;
const keysIn = (storage: Storage): string[] => Object.keys(storage).filter((key) => key.startsWith(draftKey("")));
const parse = <Value>(json: string | null): Value | undefined => (json === null ? undefined : JSON.parse(json));

const changes = new EventTarget();
const signOuts = new BroadcastChannel("rouse.sign-out");

/** A reload leaves drafts behind just as closing does, and that copy must not outlast the draft. */
function dropLeftCopy(key: string): void {
  if (localStorage.getItem(key) === sessionStorage.getItem(key)) localStorage.removeItem(key);
}

function takeUpLeftDraft(key: string): void {
  const left = localStorage.getItem(key);
  if (left !== null && sessionStorage.getItem(key) === null) sessionStorage.setItem(key, left);
  dropLeftCopy(key);
}

export const readDraft = <Value>(place: string): Value | undefined => parse(sessionStorage.getItem(draftKey(place)));

/** With no value, removes it. */
export function writeDraft(place: string, value?: unknown): void {
  const key = draftKey(place);
  dropLeftCopy(key);
  if (value === undefined) sessionStorage.removeItem(key);
  else sessionStorage.setItem(key, JSON.stringify(value));
  changes.dispatchEvent(new Event(key));
}

export function useDraft<Value = string>(place: string) {
  const key = draftKey(place);
  const subscribe = useCallback(
    (onChange: () => void) => {
      takeUpLeftDraft(key);
      onChange();
      changes.addEventListener(key, onChange);
      return () => changes.removeEventListener(key, onChange);
    },
    [key],
  );
  const json = useSyncExternalStore(subscribe, () => sessionStorage.getItem(key));
  const setDraft = useCallback((value: Value | undefined) => writeDraft(place, value), [place]);
  return [useMemo(() => parse<Value>(json), [json]), setDraft] as const;
}

function removeDrafts(): void {
  for (const storage of [sessionStorage, localStorage]) for (const key of keysIn(storage)) storage.removeItem(key);
}

/** In every tab. For signing out, since the browser's next user may be someone else. */
export function forgetDrafts(): void {
  removeDrafts();
  signOuts.postMessage(null);
}

signOuts.addEventListener("message", removeDrafts);
addEventListener("pagehide", () => {
  for (const key of keysIn(sessionStorage)) localStorage.setItem(key, sessionStorage[key]);
});
