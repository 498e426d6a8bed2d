// What stands where there is nothing to show: not yet, not at all, or because of a fault.
import clsx from "clsx";
import { CircleAlert, Compass, type LucideIcon } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { ErrorBoundary, type FallbackProps } from "react-error-boundary";
import { queryClient } from "../api/queries.ts";
import { Button, Spinner } from "./button.tsx";
import { TopBar } from "./top-bar.tsx";

export function Blank({
  icon: Icon,
  title,
  children,
  className,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  className?: string;
}) {
  return (
    <div
      className={clsx("m-auto flex max-w-sm flex-col items-center gap-2 px-6 py-12 text-center text-muted", className)}
    >
      <Icon className="size-6!" strokeWidth={1.5} />
      <p className="font-medium text-ink wrap-anywhere">{title}</p>
      {children}
    </div>
  );
}

export function Loading() {
  return (
    <div
      role="status"
      aria-label="Loading"
      className="m-auto flex justify-center p-12 text-muted transition-opacity delay-300 starting:opacity-0"
    >
      <Spinner />
    </div>
  );
}

export function NotFound() {
  return (
    <>
      <TopBar title="Not found" />
      <Blank icon={Compass} title="There is no page at this address" />
    </>
  );
}

function Failure({ error, resetErrorBoundary, hasTopBar }: FallbackProps & { hasTopBar?: boolean }) {
  // A failure that stayed in the cache would be shown again, without asking, by whatever next needs that answer.
  useEffect(
    () => queryClient.removeQueries({ type: "inactive", predicate: ({ state }) => state.status === "error" }),
    [],
  );
  return (
    <>
      {hasTopBar && <TopBar title="Not available" />}
      <Blank icon={CircleAlert} title={(error as Error).message}>
        <Button onClick={resetErrorBoundary}>Try again</Button>
      </Blank>
    </>
  );
}

/** Shows why a part of the screen could not be loaded. */
export function Fallible({ children, hasTopBar }: { children: ReactNode; hasTopBar?: boolean }) {
  return (
    <ErrorBoundary fallbackRender={(failure) => <Failure {...failure} hasTopBar={hasTopBar} />}>
      {children}
    </ErrorBoundary>
  );
}
