import pLimit from "p-limit";
import type { TurnSetting } from "../agent/turn-setting.ts";
import { findRemote } from "../git/remote.ts";
import type { RunningMachine } from "../machines/running-machine.ts";
import { keepInUse } from "../machines/sleep-job.ts";
import { shortName } from "../projects/repositories.ts";
import type { Repository } from "../projects/tables.ts";
import { startThreadServices } from "../services/thread-services.ts";
import { MARK_CACHES_SCRIPT } from "../tool-caches/save-caches.ts";
import { type SetupContext, setUpCheckouts } from "./checkout-setup.ts";
import { surveyCheckouts } from "./checkout-state.ts";
import { configureGitScript } from "./checkouts.ts";
import { startThreadMachine } from "./start-thread-machine.ts";
import type { Timeline } from "./timeline.ts";

export interface PreparedMachine {
  machine: RunningMachine;
  /** Clones and sets up the repositories outside the snapshot that `text` names. */
  setUpNamed(text: string): Promise<void>;
}

export interface Preparation {
  servicesReady: Promise<unknown>;
  ready: Promise<PreparedMachine>;
}

function isNamedIn(text: string, repository: Repository): boolean {
  // In JSON a line break is written \n, whose n is no part of the word after it.
  return new RegExp(`(?:^|[^\\w-]|\\\\[nt])${RegExp.escape(shortName(repository))}(?![\\w-])`, "i").test(text);
}

/** Starts a turn's machine and makes it ready. `tell` takes what the agent should know of that. */
export function prepareMachine(
  setting: TurnSetting,
  { report }: Timeline,
  tell: (news: string) => void,
  onRestart: () => void,
  leave?: AbortSignal,
): Preparation {
  const { hub, thread, project, owner, plan, masker, setup } = setting;
  // The remotes are asked while the machine starts. If no branch has moved since the snapshot, nothing is fetched.
  const lookUp = async (repository: Repository) =>
    hub.mirrors.refresh(await findRemote(hub, repository, "read"), setting.beganAt);
  const asked = plan.snapshot && !setting.hasMachine ? project.repositories : [];
  const mirrors = new Map(asked.map((repository) => [repository, lookUp(repository).catch(() => undefined)]));
  const started = startThreadMachine(setting, report, onRestart);
  const servicesReady = started.then((machine) => startThreadServices(setting, machine.openShell));
  servicesReady.catch(() => {});

  async function setUp(machine: RunningMachine): Promise<PreparedMachine> {
    const preamble = `${configureGitScript(owner, project.repositories)}\n${MARK_CACHES_SCRIPT}`;
    const survey = await surveyCheckouts(machine.openShell, project.repositories, preamble);
    const context: SetupContext = {
      ...{ hub, machine, masker, report, leave, survey, setup },
      machineId: thread.machineId,
      variables: setting.variables.setup,
      packages: plan.image?.layer,
      target: thread.checkout,
      findMirror: (repository) => (survey.states.has(repository.name) ? mirrors.get(repository) : undefined),
      warn(text) {
        report({ type: "warning", text });
        tell(text);
      },
    };
    const setUpAll = async (repositories: Repository[]) => {
      using _inUse = keepInUse(hub, thread.machineId);
      for (const news of await setUpCheckouts(context, repositories, { beforeScripts: servicesReady })) tell(news);
    };
    const isDeferred = ({ name }: Repository) =>
      plan.snapshot && !survey.states.has(name) && name.toLowerCase() !== thread.checkout?.repository.toLowerCase();
    const deferred = new Set(project.repositories.filter(isDeferred));
    await setUpAll(project.repositories.filter((repository) => !deferred.has(repository)));
    for (const { name } of deferred) tell(`${name} is not cloned yet. It is set up when a tool call first names it.`);

    const oneAtATime = pLimit(1);
    function setUpNamed(text: string): Promise<void> {
      const isWanted = (repository: Repository) => project.repositories.length === 1 || isNamedIn(text, repository);
      return oneAtATime(async () => {
        const named = [...deferred].filter(isWanted);
        // After a failure they stay deferred, so the next call that names them tries again.
        if (named.length > 0) await setUpAll(named);
        for (const repository of named) deferred.delete(repository);
      });
    }
    return { machine, setUpNamed };
  }

  return { servicesReady, ready: started.then(setUp) };
}
