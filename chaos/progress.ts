import { MINUTE_MS, SECOND_MS } from "../core/clock.ts";

const PRINT_EVERY_MS = 10 * SECOND_MS;
/** Longer than any pause that the hub makes between two attempts here. */
const PATIENCE_MS = 2 * MINUTE_MS;

/**
 * Prints how far the run has come. `look` gives counts that only move when work gets done, so a slow hub is waited for
 * and only one that has stopped is given up on.
 */
export function watchProgress(look: () => Record<string, number>) {
  const began = performance.now();
  let last = { line: "", at: began };
  const timer = setInterval(() => {
    const at = performance.now();
    const line = Object.entries(look())
      .map(([name, count]) => `${count} ${name}`)
      .join(", ");
    if (line !== last.line) last = { line, at };
    console.error(`${String(Math.round((at - began) / SECOND_MS)).padStart(4)} s: ${line}`);
  }, PRINT_EVERY_MS);
  return {
    hasStalled: (): boolean => performance.now() - last.at > PATIENCE_MS,
    [Symbol.dispose]: (): void => clearInterval(timer),
  };
}
