import { randomUUID } from "node:crypto";
import { describeError, TurnFailure } from "../errors.ts";
import type { Mirror } from "../git/mirrors.ts";
import { runScript, scriptOutput } from "../machines/shell.ts";
import type { Repository } from "../projects/tables.ts";
import type { Checkout } from "../threads/tables.ts";
import { type CheckoutState, digest, headBeforePath, type Survey, saveStateScript } from "./checkout-state.ts";
import { cloneScript, describeScript, fetchScript, HEAD_MOVED, LACKS_SUBMODULES, verifyScript } from "./checkouts.ts";
import { runPhase, runSetupScript, type SetupResult, type SetupSite } from "./run-setup-script.ts";
import { selectSteps } from "./select-steps.ts";
import { PHASES, type Phase, type Setup } from "./setup.ts";

const GIT_TIMEOUT_SECONDS = 3600;

export interface SetupContext extends SetupSite {
  machineId: string;
  survey: Survey;
  setup: Setup;
  /** The layer of the workspace image. */
  packages: string | undefined;
  target: Checkout | null;
  /** The remote as it was a moment ago, where that is known. */
  findMirror(repository: Repository): Promise<Mirror | undefined> | undefined;
  /** A step has failed. The work goes on unless this throws. */
  warn(failure: string): void;
}

/** The setup of one checkout, in two parts so that all can be fetched side by side before any script runs. */
interface CheckoutSetup {
  getCommits(): Promise<void>;
  /** Gives what the agent should know of a checkout that is new to it. */
  runScripts(phases?: readonly Phase[]): Promise<string | undefined>;
}

function planCheckout(context: SetupContext, repository: Repository): CheckoutSetup {
  const { machineId, survey, machine } = context;
  const scripts = context.setup.repositories[repository.name];
  const target =
    context.target?.repository.toLowerCase() === repository.name.toLowerCase() ? context.target : undefined;
  const targetDigest = target && digest(target.ref, target.branch, target.commit);
  const initialize = digest(scripts?.initialize?.script, context.packages);
  const found = survey.states.get(repository.name);
  const state: CheckoutState = { ...found };
  const isNewWork = state.machineId !== machineId || (target !== undefined && state.target !== targetDigest);
  const hasJustWoken = state.boot !== survey.boot;
  const steps = new Set(
    selectSteps({
      isCloned: found !== undefined,
      isNewWork,
      isInitialized: state.initialized === initialize || !scripts?.initialize,
      hasTriedInitialize: !hasJustWoken && state.tried === initialize,
      hasJustWoken,
    }),
  );

  const rounds = found?.rounds ?? 0;
  const idOf = (step: string) =>
    `${step.replaceAll("_", "-")}-${digest(machineId, survey.boot, repository.name, targetDigest, initialize, rounds)}`;
  const succeeded = (result: SetupResult | undefined) => {
    if (result?.failure) context.warn(result.failure);
    return !result?.failure;
  };
  const git = (phase: "clone" | "fetch", script: string, id: string) =>
    runSetupScript(context, { id, repository, phase, script, timeoutSeconds: GIT_TIMEOUT_SECONDS });

  async function getCommits(): Promise<void> {
    if (!steps.has("clone") && !steps.has("fetch")) return;
    const mirror = await context.findMirror(repository);
    const branches = mirror && digest([...mirror.branches], repository.baseBranch, mirror.defaultBranch);
    let hasMoved = false;
    if (steps.has("clone")) {
      const result = await git("clone", cloneScript(repository, target), `clone-${randomUUID()}`);
      if (!succeeded(result) && !result.output.includes(LACKS_SUBMODULES)) steps.clear();
    } else if (target || !branches || branches !== state.branches) {
      const script = fetchScript(repository, repository.baseBranch ?? mirror?.defaultBranch, target);
      const result = await git("fetch", script, target ? `fetch-${randomUUID()}` : idOf("fetch"));
      hasMoved = succeeded(result) && result.output.includes(HEAD_MOVED);
    }
    state.branches = branches;
    if (!hasMoved) steps.delete("update_after_checkout");
  }

  async function requireCommit(commit: string): Promise<void> {
    await scriptOutput(machine.openShell, verifyScript(repository, commit)).catch((error) => {
      throw new TurnFailure(
        `The checkout of ${repository.name} must be clean and at ${commit}, but ${describeError(error)}`,
      );
    });
  }

  async function runScripts(phases: readonly Phase[] = PHASES): Promise<string | undefined> {
    for (const phase of phases.filter((phase) => steps.has(phase))) {
      const result = await runPhase(context, idOf(phase), repository, phase, scripts);
      const hasSucceeded = succeeded(result);
      if (phase !== "initialize") continue;
      Object.assign(state, { tried: initialize, initialized: hasSucceeded ? initialize : undefined });
      if (result) await runScript(machine.openShell, saveStateScript(repository, state));
    }
    if (isNewWork && target?.commit) await requireCommit(target.commit);
    if (steps.size === 0) return undefined;
    Object.assign(state, { machineId, boot: survey.boot, target: targetDigest ?? state.target, rounds: rounds + 1 });
    const script = `${saveStateScript(repository, state)}
: >${headBeforePath(repository)}
${isNewWork ? describeScript(repository) : ""}`;
    const { output } = await runScript(machine.openShell, script);
    return isNewWork ? `${repository.name}: ${context.masker.mask(output.toString()).trim()}` : undefined;
  }

  return { getCommits, runScripts };
}

/** Scripts run one repository after another, in the project's order: two runs of apt would collide. */
export async function setUpCheckouts(
  context: SetupContext,
  repositories: Repository[],
  { beforeScripts, phases }: { beforeScripts?: Promise<unknown>; phases?: readonly Phase[] } = {},
): Promise<string[]> {
  const checkouts = repositories.map((repository) => planCheckout(context, repository));
  await Promise.all([beforeScripts, ...checkouts.map((checkout) => checkout.getCommits())]);
  const news: (string | undefined)[] = [];
  for (const checkout of checkouts) news.push(await checkout.runScripts(phases));
  return news.filter((text) => text !== undefined);
}
