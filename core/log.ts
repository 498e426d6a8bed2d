import { destination, type Logger, pino } from "pino";
import { describeError } from "./errors.ts";
import type { Masker } from "./secrets/masker.ts";

/** JSON lines on standard error. Log a failure as `err`: only its message and stack are kept, never its request. */
export function createLog(level: string, masker: Masker): Logger {
  const err = (error: unknown) => ({
    message: describeError(error),
    stack:
      error instanceof Error
        ? error.stack
            ?.split("\n")
            .filter((line) => /^\s+at /.test(line))
            .join("\n")
        : undefined,
  });
  return pino({ level, serializers: { err }, hooks: { streamWrite: (line) => masker.mask(line) } }, destination(2));
}
