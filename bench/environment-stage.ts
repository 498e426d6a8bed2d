import { randomUUID } from "node:crypto";
import { call } from "../apps/cli/hub-client.ts";
import { startHub } from "../apps/cli/start-hub.ts";
import { runBash } from "../apps/demo/simulators/model/simulator.ts";
import { setStage } from "../apps/demo/stage.ts";
import { waitFor } from "../apps/demo/wait-for.ts";
import { HOUR_MS } from "../core/clock.ts";
import { LIMITS } from "../core/environments/sizes.ts";
import type { MachineSpec } from "../core/machines/driver.ts";
import { startMachine } from "../core/machines/running-machine.ts";

/** A hub among the simulators, with the steps that the benchmarks of snapshots, images and caches share. */
export async function openEnvironmentStage() {
  await using resources = new AsyncDisposableStack();
  const stage = resources.adopt(await setStage(), (set) => set.strike());
  const { hub, url } = resources.adopt(await startHub(stage.env), (running) => running.stop());
  const address = { url, token: stage.token };
  let projects = 0;
  const opened = resources.move();

  return {
    hub,
    address,
    folder: stage.folder,
    [Symbol.asyncDispose]: () => opened.disposeAsync(),

    async createProject(initialize?: string) {
      const key = `B${++projects}`;
      const { name } = await stage.github.createRepository(
        `acme/bench${projects}`,
        { "README.md": "# Bench\n" },
        "main",
      );
      const project = await call(address, "projects.create", { key, repositories: [{ name }] });
      if (initialize)
        await call(address, "environments.save", {
          projectId: key,
          repositories: { [name]: { initialize: { script: initialize } } },
        });
      return project;
    },

    async awaitBuild(operation: "snapshots.inspect" | "images.inspect", projectId: string): Promise<void> {
      const ended = async () => {
        const { latestBuild } = await call(address, operation, { projectId });
        if (latestBuild?.error) throw new Error(latestBuild.error);
        return latestBuild?.status === "ready";
      };
      await waitFor("the build", ended, HOUR_MS);
    },

    /** From a new thread's dispatch until the model holds the output of its first command. */
    async timeThread(projectId: string, command = "true"): Promise<number> {
      const text = `task-${randomUUID()}`;
      const answered = Promise.withResolvers<number>();
      stage.model.script(text, [
        runBash(command),
        ({ at, latest }) => {
          if (latest.includes("[Exit code 0.]")) answered.resolve(at);
          else answered.reject(new Error(latest));
          return "Done.";
        },
      ]);
      const began = performance.now();
      const { code } = await call(address, "threads.dispatch", { projectId, text });
      const elapsed = (await answered.promise) - began;
      await waitFor(
        "the turn's end",
        async () => (await call(address, "threads.inspect", { threadId: code })).status === "idle",
      );
      return elapsed;
    },

    /** From nothing until a new machine's first command has answered. */
    async timeMachine(layers: Pick<MachineSpec, "snapshot" | "caches">, script: string): Promise<number> {
      const id = randomUUID();
      const began = performance.now();
      const spec = { id, ...LIMITS.large, ...layers };
      const machine = await startMachine(hub, {
        spec,
        fence: { holder: id, number: 1 },
        variables: {},
        gateway: () => {},
      });
      const { exitCode, head } = await machine.run({ id: "first", script, directory: "/", timeoutMs: HOUR_MS });
      const elapsed = performance.now() - began;
      if (exitCode !== 0) throw new Error(head);
      await hub.machines.remove(id);
      return elapsed;
    },
  };
}

/** A script that makes `count` files of `bytes` each, a thousand to a directory. */
export function makeFilesScript(directory: string, count: number, bytes: number): string {
  return `for part in $(seq ${count / 1000}); do
  mkdir -p ${directory}/$part
  head -c ${1000 * bytes} /dev/urandom | split -b ${bytes} -a 3 -d - ${directory}/$part/
done`;
}
