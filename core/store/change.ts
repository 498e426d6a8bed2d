import type { Hub } from "../hub.ts";
import type { Transaction } from "./database.ts";

/** A transaction, with the doorbells and signals that must wait until it has committed. */
export interface Change {
  hub: Hub;
  tx: Transaction;
  afterCommit(effect: () => void): void;
}

export async function inChange<Result>(hub: Hub, work: (change: Change) => Promise<Result>): Promise<Result> {
  const effects: (() => void)[] = [];
  const result = await hub.db.transaction((tx) => work({ hub, tx, afterCommit: (effect) => effects.push(effect) }));
  for (const effect of effects) effect();
  return result;
}
