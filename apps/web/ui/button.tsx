import clsx from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import { Tooltip } from "radix-ui";
import { type ComponentProps, type MouseEvent, useState } from "react";
import { toast } from "sonner";

const LOOKS = {
  primary: "bg-brand text-white hover:brightness-110",
  plain: "border border-edge bg-raised hover:bg-inset",
  quiet: "text-muted hover:bg-active hover:text-ink",
  danger: "border border-edge bg-raised text-bad hover:bg-inset",
};

export const buttonClass = (look: keyof typeof LOOKS = "plain"): string =>
  clsx(
    "inline-flex h-7 shrink-0 items-center justify-center gap-1.5 rounded-md px-2.5 font-medium whitespace-nowrap disabled:opacity-50 pointer-coarse:h-9",
    LOOKS[look],
  );

/** Runs what a person asked for, and tells them if it fails. */
export async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    toast.error(error instanceof Error ? error.message : String(error));
  }
}

export const Spinner = () => <LoaderCircle className="motion-safe:animate-spin" />;

export interface ButtonProps extends ComponentProps<"button"> {
  look?: keyof typeof LOOKS;
  icon?: LucideIcon;
  /** The button is busy until this settles. */
  action?(): unknown;
  isBusy?: boolean;
}

export function Button({ look, icon: Icon, action, isBusy, className, children, onClick, ...rest }: ButtonProps) {
  const [isActing, setActing] = useState(false);
  const run = (event: MouseEvent<HTMLButtonElement>) => {
    onClick?.(event);
    if (!action || isActing) return;
    setActing(true);
    attempt(action).then(() => setActing(false));
  };
  return (
    <button
      type="button"
      onClick={run}
      // Not disabled meanwhile, which would take the focus from it.
      aria-busy={isActing || isBusy}
      {...rest}
      className={clsx(buttonClass(look), className)}
    >
      {isActing || isBusy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, keys, className, ...rest }: ButtonProps & { label: string; keys?: string }) {
  return (
    <Tooltip.Root>
      <Tooltip.Trigger asChild>
        <Button look="quiet" aria-label={label} {...rest} className={clsx("aspect-square px-0!", className)} />
      </Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content sideOffset={4} className="popup px-2 text-xs">
          {label} {keys && <span className="ml-1 text-muted">{keys}</span>}
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}
