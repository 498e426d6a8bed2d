import type { Hub } from "../hub.ts";
import { type Lease, LeaseLost, leaseMs, renewLease } from "../threads/lease.ts";

/** How the outside reaches a running turn. */
export class TurnControl implements Disposable {
  readonly handedOver: AbortSignal;
  readonly #leaseLost = new AbortController();
  readonly #resources = new DisposableStack();
  readonly #hub: Hub;
  // A signal can come before or after its message is read, so both sides are remembered.
  readonly #interrupts = new Set<string>();
  readonly #read = new Set<string>();
  readonly #stop = new AbortController();
  #step = new AbortController();

  constructor(hub: Hub, threadId: string, shutdown: AbortSignal) {
    this.#hub = hub;
    this.handedOver = AbortSignal.any([shutdown, this.#leaseLost.signal]);
    const listening = hub.signals.listen(threadId, (signal) => {
      if (signal.type === "interrupt") this.#interrupts.add(signal.messageId);
      // The row has the last word on a stop, which may have been meant for the turn before this one.
      if (signal.type === "stop") void this.#checkIn?.();
      this.#abortIfAsked();
    });
    this.#resources.use(listening);
  }

  #checkIn: (() => Promise<void>) | undefined;

  /** Keeps the lease alive. Each renewal also catches up on signals that Redis may have lost. */
  hold(lease: Lease): void {
    this.#checkIn = async () => {
      try {
        const missed = await renewLease(this.#hub, lease);
        if (missed) this.observe(missed.isStopping, missed.interruptIds);
        else this.#leaseLost.abort(new LeaseLost());
      } catch (err) {
        this.#hub.log.warn({ err, threadId: lease.id }, "A lease could not be renewed");
      }
    };
    this.#resources.use(setInterval(this.#checkIn, leaseMs(this.#hub) / 3));
  }

  observe(isStopping: boolean, interruptIds: string[]): void {
    if (isStopping) this.#stop.abort();
    for (const id of interruptIds) this.#interrupts.add(id);
    this.#abortIfAsked();
  }

  /** Starts the next step. Interrupts that are no longer waiting in the inbox have had their effect. */
  beginStep(readIds: string[]): void {
    for (const id of readIds) this.#read.add(id);
    this.#step = new AbortController();
    this.#abortIfAsked();
  }

  /** The interrupts heard of so far, which a look at the inbox from now on will settle. */
  get knownInterrupts(): string[] {
    return [...this.#interrupts];
  }

  get interrupted(): AbortSignal {
    return this.#step.signal;
  }

  /** Unlike an interrupt, a stop holds for the rest of the turn. */
  get stopped(): AbortSignal {
    return this.#stop.signal;
  }

  #abortIfAsked(): void {
    if (this.stopped.aborted || !this.#interrupts.isSubsetOf(this.#read)) this.#step.abort();
  }

  [Symbol.dispose](): void {
    this.#resources.dispose();
  }
}
