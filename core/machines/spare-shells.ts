import { SECOND_MS } from "../clock.ts";
import type { Shell } from "./shell.ts";

/** Longer than most steps, and shorter than a load balancer lets a connection be silent. */
const KEPT_MS = 45 * SECOND_MS;
/** A turn's end runs two scripts side by side. */
const MOST_SPARES = 2;

export interface SpareShells {
  openShell(id: string): Promise<Shell>;
  /** For one machine, or for all. Shells that are in use are not kept afterwards. */
  drop(id?: string): void;
}

/** Keeps the shells that scripts have released. Starting one costs a machine more than most scripts do. */
export function keepSpareShells(openNew: (id: string) => Promise<Shell>): SpareShells {
  /** By machine, each shell with the function that takes it off this list. */
  const spares = new Map<string, Map<Shell, () => void>>();
  /** The shells that may be kept, each with its machine. */
  const current = new Map<Shell, string>();

  function keep(id: string, shell: Shell): void {
    const own = spares.get(id) ?? new Map<Shell, () => void>();
    if (own.size >= MOST_SPARES || shell.destroyed || !current.has(shell)) return void shell.destroy();
    function discard(): void {
      take();
      shell.destroy();
    }
    const expiry = setTimeout(discard, KEPT_MS).unref();
    function take(): void {
      clearTimeout(expiry);
      shell.off("readable", discard).off("error", discard).off("close", discard);
      if (own.delete(shell) && own.size === 0) spares.delete(id);
    }
    // A waiting shell says nothing, so anything to read is its end, or not its own.
    shell.on("readable", discard).on("error", discard).on("close", discard);
    spares.set(id, own.set(shell, take));
  }

  return {
    async openShell(id) {
      for (const [spare, take] of spares.get(id) ?? []) {
        take();
        return spare;
      }
      const shell = await openNew(id);
      current.set(shell, id);
      shell.once("close", () => current.delete(shell));
      return Object.assign(shell, { release: () => keep(id, shell) });
    },
    drop(id) {
      for (const [shell, machine] of current) if (id === undefined || machine === id) current.delete(shell);
      const dropped = id === undefined ? [...spares.values()] : [spares.get(id) ?? []];
      for (const [shell, take] of dropped.flatMap((own) => [...own])) {
        take();
        shell.destroy();
      }
    },
  };
}
