import type { Context, MiddlewareHandler } from "hono";

export interface Fault {
  /** Tested against "METHOD /path". */
  call: RegExp;
  /** Once if unset. */
  times?: number;
  /** The call takes effect, and only its answer is replaced. */
  isApplied?: boolean;
  /** Awaited first, to hold a call at this point. */
  hold?(): Promise<unknown>;
  /** Unset: the usual answer. */
  answer?: { status: number; body?: object; headers?: Record<string, string> };
}

/** Records a simulator's calls, and fails the ones that it is told to. */
export class Faults {
  readonly calls: { call: string; at: number }[] = [];
  #planned: (Fault & { times: number })[] = [];

  inject(fault: Fault): void {
    this.#planned.push({ times: 1, ...fault });
  }

  clear(): void {
    this.#planned = [];
  }

  count(pattern: RegExp): number {
    return this.calls.filter(({ call }) => pattern.test(call)).length;
  }

  readonly middleware: MiddlewareHandler = async (context: Context, next) => {
    const call = `${context.req.method} ${context.req.path}`;
    this.calls.push({ call, at: performance.now() });
    const fault = this.#planned.find((planned) => planned.times > 0 && planned.call.test(call));
    if (!fault) return next();
    fault.times--;
    if (fault.isApplied) await next();
    await fault.hold?.();
    if (!fault.answer) return fault.isApplied ? undefined : next();
    const { status, body = {}, headers } = fault.answer;
    context.res = Response.json(body, { status, headers });
  };
}
