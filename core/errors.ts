export type RefusalCode = "BAD_REQUEST" | "UNAUTHORIZED" | "FORBIDDEN" | "NOT_FOUND" | "CONFLICT" | "PAYLOAD_TOO_LARGE";

/** A failure that trying again will not mend. Its message is written for the person or agent who asked. */
export class Refusal extends Error {
  readonly code: RefusalCode;

  constructor(code: RefusalCode, message: string) {
    super(message);
    this.code = code;
  }
}

/** Fails the whole turn, even when it is thrown inside a tool call. */
export class TurnFailure extends Refusal {
  constructor(message: string) {
    super("CONFLICT", message);
  }
}

/** A platform said when to come back. */
export class RetryLater extends Error {
  readonly delayMs: number;

  constructor(message: string, delayMs: number) {
    super(message);
    this.delayMs = delayMs;
  }
}

export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // A failed query's own message lists its parameters.
  if ("params" in error && error.cause) return describeError(error.cause);
  return error.cause instanceof Error ? `${error.message}: ${describeError(error.cause)}` : error.message;
}

/** For a `catch`: says what to do about a failure, and keeps its cause. */
export const failWith = (advice: string) => (cause: unknown) => Promise.reject(new Error(advice, { cause }));

export const isMissing = (error: unknown): boolean => error instanceof Refusal && error.code === "NOT_FOUND";

/** A handler for a failed call that turns these refusals into nothing, and lets any other error through. */
export const orIfRefused =
  (...codes: RefusalCode[]) =>
  (error: unknown): undefined => {
    if (!(error instanceof Refusal && codes.includes(error.code))) throw error;
  };
