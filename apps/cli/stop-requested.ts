const STOP_DEADLINE_MS = 30_000;

/** Resolves at the first signal to stop. Repeats are ignored: a terminal, npm and the launcher each pass one on. */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
      process.on(signal, () => {
        setTimeout(() => process.exit(1), STOP_DEADLINE_MS).unref();
        resolve();
      });
    }
  });
}
