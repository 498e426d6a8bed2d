import { type Clock, SECOND_MS } from "../../core/clock.ts";
import { RetryLater } from "../../core/errors.ts";

/** The share of an hour's calls that is kept for what people and agents are waiting on. */
const RESERVE = 0.2;

/** What is left of one installation's rate limit, as its last answer said. */
export class Allowance {
  readonly #clock: Clock;
  #isLow = false;
  #resetsAtMs = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  note(headers: Headers): void {
    const [limit, remaining, reset] = ["limit", "remaining", "reset"].map((name) => headers.get(`x-ratelimit-${name}`));
    if (!limit || (headers.get("x-ratelimit-resource") ?? "core") !== "core") return;
    this.#isLow = Number(remaining) < Number(limit) * RESERVE;
    this.#resetsAtMs = Number(reset) * SECOND_MS;
  }

  /** For work that can wait. */
  requireRoom(): void {
    const waitMs = this.#resetsAtMs - this.#clock.now().getTime();
    if (this.#isLow && waitMs > 0)
      throw new RetryLater("What is left of GitHub's rate limit is kept for urgent calls", waitMs);
  }
}
