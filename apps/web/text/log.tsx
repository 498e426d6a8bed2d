import clsx from "clsx";

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes start with one
const TERMINAL_CODES = /\u001b\[[\d;?]*[A-Za-z]/g;
/** A progress bar redraws its line after one. */
const CARRIAGE_RETURN = /\r+\n?/g;

/** A program's output. With `fromEnd` it opens at its last line, and stays there as it grows. */
export function Log({ text, fromEnd, className }: { text: string; fromEnd?: boolean; className?: string }) {
  return (
    <div
      tabIndex={0}
      className={clsx(
        "flex max-h-72 overflow-auto rounded-md border bg-inset",
        fromEnd ? "flex-col-reverse" : "flex-col",
        className,
      )}
    >
      <pre className="p-2.5 font-mono text-xs leading-normal whitespace-pre-wrap wrap-anywhere">
        {text.replace(TERMINAL_CODES, "").replace(CARRIAGE_RETURN, "\n").trimEnd() || "No output"}
      </pre>
    </div>
  );
}
