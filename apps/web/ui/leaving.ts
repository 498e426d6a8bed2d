// Asks before what someone has written is lost.

export const confirmDiscarding = (): boolean => confirm("Discard your unsaved changes?");

const askBeforeUnload = (signal: AbortSignal) =>
  addEventListener("beforeunload", (event) => event.preventDefault(), { signal });

/** The browser asks before its tab is closed or reloaded, until the work has settled. */
export function holdTab<Result>(work: Promise<Result>): Promise<Result> {
  const settled = new AbortController();
  askBeforeUnload(settled.signal);
  return work.finally(() => settled.abort());
}

/** Asks before any way of leaving the page, Back included, until `signal` aborts. */
export function holdPage(signal: AbortSignal): void {
  askBeforeUnload(signal);
  // A browser from before 2026 has no `navigation`, and asks only about the tab.
  window.navigation?.addEventListener(
    "navigate",
    (event) => {
      const isLeaving = event.destination.sameDocument && new URL(event.destination.url).pathname !== location.pathname;
      if (isLeaving && event.cancelable && !event.defaultPrevented && !confirmDiscarding()) event.preventDefault();
    },
    { signal },
  );
}
