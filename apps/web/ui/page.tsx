import clsx from "clsx";
import { CircleAlert, Compass, type LucideIcon, PanelLeft } from "lucide-react";
import { createContext, type ReactNode, Suspense, use } from "react";
import { ErrorBoundary } from "react-error-boundary";
import { queryClient } from "../api/queries.ts";
import { Button, IconButton, Spinner } from "./button.tsx";

export const OpenSidebar = createContext(() => {});

export function TopBar({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <header className="flex h-11 shrink-0 items-center gap-2 border-b px-3 md:pl-4">
      <title>{`${title} · Rouse`}</title>
      <IconButton label="Open the sidebar" icon={PanelLeft} onClick={use(OpenSidebar)} className="md:hidden" />
      {children ?? <span className="font-medium">{title}</span>}
    </header>
  );
}

interface Headed {
  title: string;
  description?: ReactNode;
  action?: ReactNode;
  children: ReactNode;
}

function Heading({ title, description, action, isMain }: Omit<Headed, "children"> & { isMain?: boolean }) {
  return (
    <div className="flex flex-wrap items-end justify-between gap-3">
      <div className="min-w-0 flex-1 basis-56">
        {isMain ? (
          <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
        ) : (
          <h2 className="text-base font-medium wrap-anywhere">{title}</h2>
        )}
        {description && <p className="mt-1 text-muted">{description}</p>}
      </div>
      {action}
    </div>
  );
}

export function Page({ within = "Settings", children, ...heading }: Headed & { within?: string }) {
  return (
    <>
      <TopBar title={heading.title}>
        <span className="truncate text-muted">{within}</span>
        <span className="text-muted">›</span>
        <span className="shrink-0 font-medium">{heading.title}</span>
      </TopBar>
      <div tabIndex={0} className="relative flex-1 overflow-y-auto outline-none">
        <div className="mx-auto max-w-3xl space-y-8 px-4 pt-6 pb-16 md:px-8 md:pt-10">
          <Heading {...heading} isMain />
          <Fallible>{children}</Fallible>
        </div>
      </div>
    </>
  );
}

export function Section({ children, ...heading }: Headed) {
  return (
    <section aria-label={heading.title} className="space-y-3">
      <Heading {...heading} />
      {children}
    </section>
  );
}

export function Row({
  lead,
  title,
  detail,
  children,
}: {
  lead?: ReactNode;
  title: ReactNode;
  detail?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <li className="flex min-h-12 flex-wrap items-center gap-x-3 gap-y-1 px-4 py-2.5">
      {lead}
      <div className="min-w-0 flex-1 basis-36 wrap-anywhere">
        <div className="flex flex-wrap items-center gap-x-2 font-medium">{title}</div>
        {detail && <div className="mt-0.5 text-xs text-muted">{detail}</div>}
      </div>
      {children && <div className="flex items-center gap-2">{children}</div>}
    </li>
  );
}

/** A card of rows, or a line that says there are none. */
export function Rows({ empty, children }: { empty?: string; children: ReactNode }) {
  if (Array.isArray(children) && children.length === 0)
    return <p className="card px-4 py-6 text-center text-muted">{empty}</p>;
  return <ul className="card">{children}</ul>;
}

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

/** Shows why a part of the screen could not be loaded. */
export function Fallible({ children, hasTopBar }: { children: ReactNode; hasTopBar?: boolean }) {
  return (
    <ErrorBoundary
      onReset={() => queryClient.resetQueries({ predicate: ({ state }) => state.status === "error" })}
      fallbackRender={({ error, resetErrorBoundary }) => (
        <>
          {hasTopBar && <TopBar title="Not available" />}
          <Blank icon={CircleAlert} title={(error as Error).message}>
            <Button onClick={resetErrorBoundary}>Try again</Button>
          </Blank>
        </>
      )}
    >
      {children}
    </ErrorBoundary>
  );
}

/** For a part that is slow enough to be waited for by itself. Any other holds back the page that it is on. */
export function Guarded({ children }: { children: ReactNode }) {
  return (
    <Fallible>
      <Suspense fallback={<Loading />}>{children}</Suspense>
    </Fallible>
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

export function LoadMore({ pages }: { pages: { hasNextPage: boolean; fetchNextPage(): unknown } }) {
  return (
    pages.hasNextPage && (
      <Button className="mx-auto flex!" action={pages.fetchNextPage}>
        Show more
      </Button>
    )
  );
}
