import { useEffect, useEffectEvent, useRef, useState } from "react";

const filledIn = (data: FormData): string => JSON.stringify([...data].filter(([, value]) => value !== ""));

/** Whether a form's named fields differ from what it began with, or last saved. A field with a draft has no name. */
export function useUnsaved(onChange?: (isUnsaved: boolean) => void) {
  const ref = useRef<HTMLFormElement>(null);
  const saved = useRef("");
  const [isUnsaved, setUnsaved] = useState(false);
  function compare() {
    const differs = ref.current !== null && filledIn(new FormData(ref.current)) !== saved.current;
    setUnsaved(differs);
    onChange?.(differs);
  }
  const onMutation = useEffectEvent(compare);
  useEffect(() => {
    const form = ref.current as HTMLFormElement;
    saved.current = filledIn(new FormData(form));
    // Removing a row of fields raises no event.
    const observer = new MutationObserver(() => onMutation());
    observer.observe(form, { childList: true, subtree: true });
    return () => observer.disconnect();
  }, []);
  function noteSaved(data: FormData) {
    saved.current = filledIn(data);
    setUnsaved(false);
  }
  return { ref, isUnsaved, compare, noteSaved };
}
