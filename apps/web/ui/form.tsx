import clsx from "clsx";
import { type ReactNode, useEffect, useState } from "react";
import { toast } from "sonner";
import { Button } from "./button.tsx";
import { holdPage } from "./leaving.ts";
import { useUnsaved } from "./use-unsaved.ts";

export type Fields = Record<string, string | undefined>;

export interface FormProps {
  /** A field that was left empty is undefined. */
  onSubmit(fields: Fields, data: FormData): unknown;
  submit?: string;
  /** What to announce when it has worked. */
  done?: string;
  isReadOnly?: boolean;
  onUnsaved?(isUnsaved: boolean): void;
  keepsButtonsInView?: boolean;
  beside?: ReactNode;
  children?: ReactNode;
}

/** Keeps what was typed when the hub refuses it, and shows why. Asks before the page is left with it unsaved. */
export function Form({
  onSubmit,
  submit = "Save",
  done,
  isReadOnly,
  onUnsaved,
  keepsButtonsInView,
  beside,
  children,
}: FormProps) {
  const [isBusy, setBusy] = useState(false);
  const [fault, setFault] = useState("");
  const { ref, isUnsaved, compare, noteSaved } = useUnsaved(onUnsaved);
  // Saving may itself lead to another page.
  const holdsPage = isUnsaved && !isBusy;
  useEffect(() => {
    const released = new AbortController();
    if (holdsPage) holdPage(released.signal);
    return () => released.abort();
  }, [holdsPage]);
  async function send(form: HTMLFormElement) {
    const data = new FormData(form);
    setBusy(true);
    setFault("");
    try {
      await onSubmit(Object.fromEntries([...data].map(([name, value]) => [name, String(value) || undefined])), data);
      noteSaved(data);
      if (done) toast.success(done);
    } catch (error) {
      (form.isConnected ? setFault : toast.error)((error as Error).message);
    } finally {
      setBusy(false);
    }
  }
  return (
    <form
      ref={ref}
      aria-busy={isBusy}
      onChange={compare}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        if (!isBusy) send(event.currentTarget);
      }}
      onKeyDown={(event) =>
        event.key === "Enter" && (event.metaKey || event.ctrlKey) && event.currentTarget.requestSubmit()
      }
    >
      <fieldset disabled={isReadOnly} className="min-w-0 space-y-4">
        {children}
        {fault && (
          <p role="alert" className="rounded-md bg-bad/10 px-3 py-2 whitespace-pre-wrap text-bad wrap-anywhere">
            {fault}
          </p>
        )}
        {!isReadOnly && (
          <div
            className={clsx(
              "flex flex-wrap items-center justify-end gap-2",
              keepsButtonsInView && "sticky bottom-0 border-t bg-panel py-3",
            )}
          >
            {beside}
            <Button type="submit" look="primary" isBusy={isBusy}>
              {submit}
            </Button>
          </div>
        )}
      </fieldset>
    </form>
  );
}
