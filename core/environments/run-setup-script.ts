import { SECOND_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import { outputEnd } from "../machines/command-output.ts";
import { followOutput } from "../machines/follow-output.ts";
import type { Run, RunningMachine } from "../machines/running-machine.ts";
import { checkoutPath } from "../projects/repositories.ts";
import type { Repository } from "../projects/tables.ts";
import type { Masker } from "../secrets/masker.ts";
import type { SetupEntry, SetupStep } from "./entries.ts";
import { DEFAULT_TIMEOUT_SECONDS, type Phase, type RepositorySetup, stoppingAtErrors } from "./setup.ts";

const TAIL_CHARACTERS = 4000;

/** A machine that is being set up, for a thread or for a build. */
export interface SetupSite extends Pick<Run, "kill" | "leave"> {
  hub: Hub;
  machine: RunningMachine;
  masker: Masker;
  /** On top of the machine's own: the setup-only ones. */
  variables: Record<string, string>;
  report(entry: SetupEntry): void;
}

export interface SetupScript {
  /** A machine runs each id once, so two turns that share it, or one that is resumed, join the same run. */
  id: string;
  repository: Repository;
  phase: SetupStep;
  script: string;
  timeoutSeconds: number;
}

export interface SetupResult {
  /** The end of it. */
  output: string;
  /** Names the repository and the phase, and has the output. */
  failure?: string;
}

export async function runSetupScript(
  site: SetupSite,
  { id, repository, phase, script, timeoutSeconds }: SetupScript,
): Promise<SetupResult> {
  const { hub, machine, masker, variables, kill, leave } = site;
  const subject = { repository: repository.name, phase };
  const began = hub.clock.now().getTime();
  site.report({ type: "setup_started", ...subject });
  const directory = checkoutPath(repository);
  const running = machine.run({ id, script, directory, variables, timeoutMs: timeoutSeconds * SECOND_MS, kill, leave });
  const result = await followOutput(machine.openShell, id, running, masker, (text) =>
    site.report({ type: "setup_output", ...subject, text }),
  );

  const { exitCode, endedBy } = result;
  const outcome = endedBy === "timeout" ? "timed_out" : exitCode === 0 ? "succeeded" : "failed";
  site.report({ type: "setup_ended", ...subject, outcome, exitCode, durationMs: hub.clock.now().getTime() - began });
  const output = outputEnd(masker, result, TAIL_CHARACTERS);
  if (outcome === "succeeded") return { output };
  const fault =
    outcome === "timed_out"
      ? `ran over its ${timeoutSeconds} s and was ended`
      : `failed with exit code ${exitCode ?? "unknown"}`;
  return {
    output,
    failure: `${subject.repository}: ${phase} ${fault}.${output && ` The end of its output:\n${output}`}`,
  };
}

/** Nothing comes back if the repository has no such script. */
export async function runPhase(
  site: SetupSite,
  id: string,
  repository: Repository,
  phase: Phase,
  scripts: RepositorySetup | undefined,
): Promise<SetupResult | undefined> {
  const { script = "", timeoutSeconds = DEFAULT_TIMEOUT_SECONDS[phase] } = scripts?.[phase] ?? {};
  return script.trim()
    ? runSetupScript(site, { id, repository, phase, script: stoppingAtErrors(script), timeoutSeconds })
    : undefined;
}
