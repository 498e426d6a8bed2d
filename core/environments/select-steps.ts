import type { SetupStep } from "./entries.ts";

export interface CheckoutFacts {
  isCloned: boolean;
  /** It comes from a snapshot or from another machine, or the thread was pointed at other commits. */
  isNewWork: boolean;
  /** `initialize` has succeeded as now written, on the present image. */
  isInitialized: boolean;
  /** It has been tried in that form since the machine last woke. */
  hasTriedInitialize: boolean;
  hasJustWoken: boolean;
}

/** What runs for one checkout, in order. `update_after_checkout` is dropped later if `fetch` leaves HEAD where it was. */
export function selectSteps(facts: CheckoutFacts): SetupStep[] {
  const table: [applies: boolean, steps: SetupStep[]][] = [
    [!facts.isCloned, ["clone", "initialize", "startup"]],
    [facts.isNewWork && !facts.isInitialized, ["fetch", "initialize", "startup"]],
    [facts.isNewWork, ["fetch", "update_after_checkout", "startup"]],
    [!facts.isInitialized && !facts.hasTriedInitialize, ["initialize", "startup"]],
    [facts.hasJustWoken, ["startup"]],
  ];
  return table.find(([applies]) => applies)?.[1] ?? [];
}
