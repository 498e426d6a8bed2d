import type { ReactNode } from "react";
import { Fallible } from "./placeholders.tsx";
import { TopBar } from "./top-bar.tsx";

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
