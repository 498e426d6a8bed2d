import { hash } from "node:crypto";
import { z } from "zod";
import { STATE_PATH } from "../machines/driver.ts";
import { type OpenShell, quote, scriptOutput } from "../machines/shell.ts";
import { checkoutPath, shortName } from "../projects/repositories.ts";
import type { Repository } from "../projects/tables.ts";

/** What has been done to a checkout. It lies on the machine's disk, so it travels with a snapshot. */
const checkoutState = z
  .object({
    machineId: z.string(),
    /** The waking in which it was last set up. */
    boot: z.string(),
    /** Digests: of the ref that a thread was pointed at, of the remote's branches when fetched, of `initialize`. */
    target: z.string(),
    branches: z.string(),
    initialized: z.string(),
    tried: z.string(),
    /** How often its setup has come to an end. Turns that find the same number share each script's run. */
    rounds: z.number(),
  })
  .partial();

export type CheckoutState = z.infer<typeof checkoutState>;

export interface Survey {
  /** Differs each time the machine wakes. */
  boot: string;
  /** By name, for the repositories that are cloned. */
  states: Map<string, CheckoutState>;
}

export const digest = (...parts: unknown[]): string => hash("sha256", JSON.stringify(parts)).slice(0, 24);

const statePath = (repository: Repository): string => quote(`${STATE_PATH}/${shortName(repository)}.checkout`);

/** Holds HEAD as it was before a fetch, and is emptied when the setup that follows has ended. */
export const headBeforePath = (repository: Repository): string => quote(`${STATE_PATH}/${shortName(repository)}.head`);

export function saveStateScript(repository: Repository, state: CheckoutState): string {
  return `echo ${quote(JSON.stringify(state))} >${statePath(repository)}`;
}

function parseState(text: string): CheckoutState {
  try {
    return checkoutState.parse(JSON.parse(text));
  } catch {
    return {};
  }
}

/** Runs `preamble` and looks at the checkouts, in one exchange that starts no program. */
export async function surveyCheckouts(
  openShell: OpenShell,
  repositories: Repository[],
  preamble = "",
): Promise<Survey> {
  const looks = repositories.map(
    (repository) =>
      `state=; read -r state <${statePath(repository)}; [[ -d ${quote(checkoutPath(repository))} ]] && echo "+$state" || echo -`,
  );
  const script = `exec 2>/dev/null
${preamble}
read -r host_boot </proc/sys/kernel/random/boot_id; read -ra init </proc/1/stat; echo "$host_boot-\${init[21]}"
${looks.join("\n")}`;
  const [boot = "", ...lines] = (await scriptOutput(openShell, script)).toString().split("\n");
  const states = new Map<string, CheckoutState>();
  for (const [index, { name }] of repositories.entries()) {
    if (lines[index]?.startsWith("+")) states.set(name, parseState(lines[index].slice(1)));
  }
  return { boot, states };
}
