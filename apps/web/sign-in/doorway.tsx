import type { ReactNode } from "react";
import { Logo } from "../ui/marks.tsx";

/** A page with one thing to do, and no sidebar. */
export function Doorway({ title, children }: { title: string; children: ReactNode }) {
  return (
    <main className="mx-auto flex min-h-dvh max-w-sm flex-col justify-center gap-3 px-6 pb-[12dvh] text-center">
      <title>{title}</title>
      <Logo className="mx-auto size-11" />
      <h1 className="mt-2 mb-3 text-lg font-semibold tracking-tight">{title}</h1>
      {children}
    </main>
  );
}
