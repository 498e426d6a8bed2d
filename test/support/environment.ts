import { eq } from "drizzle-orm";
import { runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { FIRST_ADMIN_ID } from "../../core/access/tokens.ts";
import { machines } from "../../core/machines/tables.ts";
import { inChange } from "../../core/store/change.ts";
import { createThread } from "../../core/threads/create-thread.ts";
import { threads } from "../../core/threads/tables.ts";
import { wakeWithin } from "../../core/wakes/wake.ts";

const BUILD_TIMEOUT_MS = 300_000;

/** Scripts that each add their name to ~/ran. */
export const TRACING = {
  initialize: { script: "echo initialize >>~/ran" },
  update_after_checkout: { script: "echo update >>~/ran" },
  startup: { script: "echo startup >>~/ran" },
};

export const outputOf = (result) => result.text.replace(/\n?\[Exit code 0\.\]$/, "");
export const newsOf = (result) => result.content[1]?.text ?? "";

/** Steps that the tests of setup, snapshots, images and caches share. */
export function environmentSteps(world) {
  const rowOf = async ({ id }) => (await world.hub.db.select().from(threads).where(eq(threads.id, id)))[0];
  const built = (kind, project) =>
    waitFor(
      `the build of ${project.key}`,
      async () => {
        const state = await world.call(`${kind}.inspect`, { projectId: project.key });
        return ["ready", "failed"].includes(state.latestBuild?.status) && state;
      },
      BUILD_TIMEOUT_MS,
    );

  const steps = {
    rowOf,
    built,
    save: (project, scripts, more = {}) =>
      world.call("environments.save", {
        projectId: project.key,
        repositories: { [project.repository.name]: scripts },
        ...more,
      }),

    set: (project, name, value, more = {}) =>
      world.call("variables.set", { projectId: project.key, name, value, ...more }),

    /** Runs one command in a new thread. */
    async bash(project, command, input = {}) {
      const thread = await world.run(project, [runBash(command)], input);
      const [result] = thread.results;
      return { ...thread, output: result && outputOf(result), news: result && newsOf(result) };
    },

    /** Sends a message whose turn runs one command. */
    write(thread, command, input = {}) {
      const cue = world.cue(({ latest }) => (latest.includes(cue) ? runBash(command) : "Done."));
      return world.call("threads.continue", { threadId: thread.code, text: cue, ...input });
    },

    async lastOutput(thread) {
      await world.settled(thread);
      return outputOf((await world.results(thread)).at(-1));
    },

    async again(thread, command, input = {}) {
      await steps.write(thread, command, input);
      return steps.lastOutput(thread);
    },

    async sleep(thread) {
      const { machineId } = await rowOf(thread);
      await world.hub.machines.sleep(machineId);
      await world.hub.db.update(machines).set({ isAwake: false }).where(eq(machines.id, machineId));
    },

    /** Starts a thread with no word from a person, as the hub does for a review. */
    async unasked(project, script, settings = {}) {
      const cue = world.cue(script);
      const thread = await inChange(world.hub, async (change) => {
        const created = await createThread(change, {
          projectId: project.id,
          ownerId: FIRST_ADMIN_ID,
          title: cue,
          ...settings,
        });
        await wakeWithin(change, {
          type: "news",
          key: cue,
          target: { threadId: created.id },
          source: "test",
          text: cue,
          isInstruction: true,
        });
        return created;
      });
      return { cue, ...(await world.settled(thread)), results: await world.results(thread) };
    },

    async buildSnapshot(project, input = {}) {
      if (!input.test) await world.call("snapshots.configure", { projectId: project.key, enabled: true });
      await world.call("snapshots.build", { projectId: project.key, ...input });
      return built("snapshots", project);
    },

    async buildImage(project, packages, services = []) {
      await world.call("images.configure", { projectId: project.key, packages, services });
      return built("images", project);
    },

    systemPromptOf: ({ cue }) => JSON.stringify(world.model.requestsWith(cue).at(-1).body.system),
  };
  return steps;
}
