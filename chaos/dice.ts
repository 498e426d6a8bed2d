import { hash } from "node:crypto";

export interface Dice {
  /** From 0 up to, and not including, `limit`. */
  below(limit: number): number;
  pick<Item>(items: readonly Item[]): Item;
  chance(share: number): boolean;
}

/** Each purpose has its own sequence, so that the timing of one does not change the choices of another. */
export function createDice(seed: number, purpose: string): Dice {
  let throws = 0;
  const next = () => hash("sha256", `${seed} ${purpose} ${throws++}`, "buffer").readUInt32BE() / 2 ** 32;
  const below = (limit: number) => Math.floor(next() * limit);
  return {
    below,
    pick: <Item>(items: readonly Item[]) => items[below(items.length)] as Item,
    chance: (share) => next() < share,
  };
}
