import clsx from "clsx";
import { Switch } from "radix-ui";
import { type ComponentProps, type ReactNode, useId } from "react";
import { attempt } from "./button.tsx";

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
