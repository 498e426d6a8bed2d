import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { flushSync } from "react-dom";

interface FoldProps {
  summary: ReactNode;
  children: ReactNode;
  startsOpen?: boolean;
  className?: string;
}

/** What is folded away is not rendered. */
export function Fold({ summary, children, startsOpen = false, className }: FoldProps) {
  const [chosen, choose] = useState<boolean>();
  const isOpen = chosen ?? startsOpen;
  // A timeline grows upward, which would carry the row away from under the pointer.
  function toggle(button: HTMLElement) {
    const { top } = button.getBoundingClientRect();
    flushSync(() => choose(!isOpen));
    button.closest(".overflow-y-auto")?.scrollBy(0, button.getBoundingClientRect().top - top);
  }
  return (
    <>
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={({ currentTarget }) => toggle(currentTarget)}
        className={clsx(
          "flex min-h-7 w-full min-w-0 items-center gap-2 text-left text-muted hover:text-ink",
          className,
        )}
      >
        <ChevronRight className={clsx("transition-transform", isOpen && "rotate-90")} />
        {summary}
      </button>
      {isOpen && children}
    </>
  );
}
