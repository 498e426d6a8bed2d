import clsx from "clsx";
import { Switch } from "radix-ui";
import { type ComponentProps, type ReactNode, useId, useState } from "react";
import { toast } from "sonner";
import { attempt, Button } from "./button.tsx";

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
  children: ReactNode;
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

interface Labelling {
  label: string;
  hint?: ReactNode;
}

function Labelled({
  label,
  hint,
  children,
}: Labelling & { children(ids: { id: string; "aria-describedby"?: string }): ReactNode }) {
  const id = useId();
  return (
    <div className="min-w-0 flex-1 space-y-1.5">
      <label htmlFor={id} className="block font-medium">
        {label}
      </label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Field({ label, hint, ...rest }: Labelling & ComponentProps<"input">) {
  return (
    <Labelled {...{ label, hint }}>
      {(ids) => <input autoComplete="off" {...ids} {...rest} className="control" />}
    </Labelled>
  );
}

export function TextArea({
  label,
  hint,
  isCode,
  className,
  ...rest
}: Labelling & ComponentProps<"textarea"> & { isCode?: boolean }) {
  const classes = clsx(
    "control block max-h-[60dvh] min-h-16 field-sizing-content",
    isCode && "font-mono text-xs leading-normal",
    className,
  );
  return (
    <Labelled {...{ label, hint }}>
      {(ids) => <textarea spellCheck={!isCode} {...ids} {...rest} className={classes} />}
    </Labelled>
  );
}

type SelectProps = ComponentProps<"select"> & { options: Iterable<readonly [value: string, label: string]> };

export function Select({ options, className = "w-auto", ...rest }: SelectProps) {
  return (
    <select {...rest} className={clsx("control", className)}>
      {[...options].map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function SelectField({ label, hint, ...rest }: Labelling & SelectProps) {
  return <Labelled {...{ label, hint }}>{(ids) => <Select {...ids} {...rest} className="w-full" />}</Labelled>;
}

export function Checkbox({ label, ...rest }: { label: string } & ComponentProps<"input">) {
  return (
    <label className="flex min-h-6 w-fit items-center gap-2">
      <input type="checkbox" {...rest} /> {label}
    </label>
  );
}

export function Toggle({
  label,
  isOn,
  onChange,
  disabled,
}: {
  label: string;
  isOn: boolean;
  onChange(isOn: boolean): unknown;
  disabled?: boolean;
}) {
  return (
    <Switch.Root
      aria-label={label}
      checked={isOn}
      disabled={disabled}
      onCheckedChange={(wanted) => attempt(() => onChange(wanted))}
      className="h-5 w-8 shrink-0 rounded-full bg-muted/55 p-0.5 transition-colors disabled:opacity-50 aria-checked:bg-brand"
    >
      <Switch.Thumb className="block size-4 rounded-full bg-white transition-transform data-[state=checked]:translate-x-3" />
    </Switch.Root>
  );
}

export const SideBySide = ({ children }: { children: ReactNode }) => (
  <div className="flex gap-4 max-sm:flex-col">{children}</div>
);
