import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { Button } from "./button.tsx";

export type Fields = Record<string, string | undefined>;

export interface FormProps {
  /** A field that was left empty is undefined. */
  onSubmit(fields: Fields, data: FormData): unknown;
  submit?: string;
  /** What to announce when it has worked. */
  done?: string;
  isReadOnly?: boolean;
  /** Keeps the buttons of a long form in view. */
  isUnsaved?: boolean;
  beside?: ReactNode;
  children?: ReactNode;
  className?: string;
}

/** Keeps what was typed when the hub refuses it, and shows why. */
export function Form({
  onSubmit,
  submit = "Save",
  done,
  isReadOnly,
  isUnsaved,
  beside,
  children,
  className,
}: FormProps) {
  const [isBusy, setBusy] = useState(false);
  const [fault, setFault] = useState("");
  async function send(form: HTMLFormElement) {
    const data = new FormData(form);
    setBusy(true);
    setFault("");
    try {
      await onSubmit(Object.fromEntries([...data].map(([name, value]) => [name, String(value) || undefined])), data);
      if (done) toast.success(done);
    } catch (error) {
      setFault((error as Error).message);
    } finally {
      setBusy(false);
    }
  }
  return (
    <form
      className={className}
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
              isUnsaved && "sticky bottom-0 border-t bg-panel py-3",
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
