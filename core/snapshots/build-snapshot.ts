import { SECOND_MS } from "../clock.ts";
import type { BuildRun } from "../environments/build-job.ts";
import { startBuildMachine } from "../environments/build-machine.ts";
import { type SetupContext, setUpCheckouts } from "../environments/checkout-setup.ts";
import { surveyCheckouts } from "../environments/checkout-state.ts";
import { configureGitScript } from "../environments/checkouts.ts";
import type { SetupEntry } from "../environments/entries.ts";
import { runPhase } from "../environments/run-setup-script.ts";
import { Refusal } from "../errors.ts";
import { reserveLayer } from "../machines/layers.ts";
import type { Project } from "../projects/tables.ts";
import type { Masker } from "../secrets/masker.ts";
import { startServices, stopServices } from "../services/run-services.ts";
import type { MachineVariables } from "../variables/thread-variables.ts";
import type { FrozenInput } from "./freeze-input.ts";
import { MARK_BUILD_SCRIPT, requireNoSecrets, scrub } from "./scrub.ts";
import type { BuildTimings, SnapshotBuild } from "./tables.ts";

export interface SnapshotRecipe extends FrozenInput, Pick<SnapshotBuild, "size" | "isTest"> {
  project: Project;
  variables: MachineVariables;
  masker: Masker;
}

function toLogText(entry: SetupEntry): string {
  if (entry.type === "setup_output") return entry.text;
  const subject = `== ${entry.repository}: ${entry.phase}`;
  if (entry.type === "setup_started") return `${subject}\n`;
  return `${subject} ${entry.outcome.replace("_", " ")} after ${(entry.durationMs / SECOND_MS).toFixed(1)} s\n`;
}

/** Clones, initializes and captures, and gives the layer. A test build goes on as a restored machine would, and gives none. */
export async function buildSnapshot(
  run: BuildRun,
  recipe: SnapshotRecipe,
  timings: BuildTimings,
): Promise<string | undefined> {
  const { hub, machineId, log } = run;
  const { project, image, masker, variables, setup, sources } = recipe;
  const repositories = sources.map(({ repository }) => repository);
  async function timed<Result>(name: keyof BuildTimings, what: string, work: () => Promise<Result>): Promise<Result> {
    const began = performance.now();
    const result = await work();
    timings[name] = Math.round(performance.now() - began);
    log(`== ${what} took ${timings[name]} ms\n`);
    return result;
  }

  const machine = await startBuildMachine(run, project.id, recipe.size, image);
  const { openShell } = machine;
  const author = { id: "builds", name: "Rouse", email: null };
  const preamble = `${MARK_BUILD_SCRIPT}\n${configureGitScript(author, project.repositories)}`;
  const context: SetupContext = {
    ...{ hub, machine, masker, machineId, setup },
    survey: await surveyCheckouts(openShell, repositories, preamble),
    variables: variables.setup,
    packages: image?.layer,
    target: null,
    leave: run.handedOver,
    report: (entry) => log(toLogText(entry)),
    findMirror: async (wanted) => sources.find(({ repository }) => repository === wanted)?.mirror,
    warn(failure) {
      throw new Refusal("CONFLICT", failure);
    },
  };
  const runServices = () => startServices(openShell, image, variables.shell, masker);

  await timed("setupMs", "Setup", () =>
    setUpCheckouts(context, repositories, { beforeScripts: runServices(), phases: ["initialize"] }),
  );
  await stopServices(openShell, image);
  await scrub(openShell);
  await timed("scanMs", "The search for secrets", () => requireNoSecrets(openShell, variables.secrets));

  if (recipe.isTest) {
    await runServices();
    for (const [index, repository] of repositories.entries()) {
      for (const phase of ["update_after_checkout", "startup"] as const) {
        const id = `test-${index}-${phase.replaceAll("_", "-")}`;
        const result = await runPhase(context, id, repository, phase, setup.repositories[repository.name]);
        if (result?.failure) context.warn(result.failure);
      }
    }
    return undefined;
  }
  const layer = await reserveLayer(hub);
  await timed("captureMs", "Capture", () => hub.machines.capture(machineId, layer));
  return layer;
}
