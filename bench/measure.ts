export type Unit = "ms" | "s" | "/s" | "MB" | "%" | "count";

/** Another way to do the same job, measured in the same run and in the same unit. */
export interface Peer {
  name: string;
  samples: number[];
}

export interface Row {
  name: string;
  samples: number[];
  unit: Unit;
  /** What the median should be, such as `{ atMost: 50 }` or `{ atLeast: 2000 }`. */
  target?: Target;
  peer?: Peer;
}

export interface Target {
  atMost?: number;
  atLeast?: number;
  /** How many times better than the peer. */
  timesPeer?: number;
  /** Without this, only a rate and a row with `atLeast` count as better when higher. */
  isHigherBetter?: boolean;
}

/** What a benchmark's `run(report)` is given. */
export interface Report {
  add(row: Row): void;
  /** Picks `quick` under `--quick`, which only checks that a benchmark works. */
  size<T>(full: T, quick: T): T;
}

export interface Result {
  name: string;
  unit: Unit;
  count: number;
  median: number;
  p95: number;
  target?: Target;
  peer?: { name: string; median: number; timesBetter: number };
  /** Absent where there is no target. */
  isMet?: boolean;
}

/** Interpolates between the two nearest samples. */
export function percentile(samples: number[], share: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const rank = (sorted.length - 1) * share;
  const below = sorted[Math.floor(rank)] ?? Number.NaN;
  const above = sorted[Math.ceil(rank)] ?? Number.NaN;
  return below + (above - below) * (rank % 1);
}

export function summarize({ name, samples, unit, target, peer }: Row): Result {
  if (samples.length === 0 || peer?.samples.length === 0) throw new Error(`"${name}" has no samples.`);
  const median = percentile(samples, 0.5);
  const result: Result = { name, unit, count: samples.length, median, p95: percentile(samples, 0.95), target };
  if (peer) {
    const theirs = percentile(peer.samples, 0.5);
    const isHigherBetter = target?.isHigherBetter ?? (unit === "/s" || target?.atLeast !== undefined);
    result.peer = { name: peer.name, median: theirs, timesBetter: isHigherBetter ? median / theirs : theirs / median };
  }
  if (target) {
    const { atMost = Infinity, atLeast = -Infinity, timesPeer = 0 } = target;
    result.isMet = median <= atMost && median >= atLeast && (result.peer?.timesBetter ?? 0) >= timesPeer;
  }
  return result;
}

/** How many milliseconds `work` took. */
export async function time(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Takes `count` samples one after another, after `warmUps` that are thrown away. */
export async function sample(count: number, take: () => Promise<number>, warmUps = 1): Promise<number[]> {
  const samples: number[] = [];
  for (let round = 0; round < warmUps + count; round++) samples.push(await take());
  return samples.slice(warmUps);
}
