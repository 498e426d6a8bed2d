/** A check run or a commit status. */
export interface Check {
  /** Rises when a check is run again. */
  id: number;
  /** The same for every run of one check on one commit. */
  slot: string;
  name: string;
  state: "running" | "passed" | "failed";
  url?: string;
  isRequired?: boolean;
}

export const isRunning = (check: Check): boolean => check.state === "running";
export const isFailed = (check: Check): boolean => check.state === "failed";
export const isSameRun = (a: Pick<Check, "id" | "slot">, b: Check): boolean => a.id === b.id && a.slot === b.slot;
export const checkLabel = ({ name, isRequired }: Check): string => `${name}${isRequired ? " (required)" : ""}`;

/** Those of `now` that `before` lacks, or has in another state. */
export function changedChecks(before: Check[], now: Check[]): Check[] {
  const signature = ({ slot, id, state }: Check) => `${slot} ${id} ${state}`;
  const known = new Set(before.map(signature));
  return now.filter((check) => !known.has(signature(check)));
}

/** The list with one check's news in it. News may come late, and then changes nothing. */
export function withCheck(checks: Check[], news: Check): Check[] {
  const known = checks.find((check) => isSameRun(check, news)) ?? checks.find(({ slot }) => slot === news.slot);
  if (!known) return [...checks, news];
  const isLate = known.id > news.id || (known.id === news.id && isRunning(news));
  return isLate ? checks : checks.with(checks.indexOf(known), { ...news, isRequired: known.isRequired });
}
