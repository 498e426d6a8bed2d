import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { removeOwnedTree } from "../../core/machines/local/identity.ts";
import { createLocalDriver } from "../../core/machines/local/local-driver.ts";

/** Listens at one address and passes every connection on to another. */
export async function relay(from, to) {
  const server = createServer({ noDelay: true }, (socket) =>
    pipeline(socket, connect({ ...to, noDelay: true }), socket, () => {}),
  );
  await once(server.listen(from).unref(), "listening");
  return server;
}

/** The settings with which a hub on another data folder reaches the private stores of this one. */
export async function shareStores(data) {
  const expose = async (path) =>
    (await relay({ host: "127.0.0.1", port: 0 }, { path: join(data, path) })).address().port;
  return {
    DATABASE_URL: `postgres://rouse:not-checked@127.0.0.1:${await expose("postgres/.s.PGSQL.5432")}/postgres`,
    REDIS_URL: `redis://127.0.0.1:${await expose("redis/socket")}`,
  };
}

export const driverAt = (dataDirectory) => createLocalDriver({ dataDirectory, cacheDirectory: "", allowedRanges: [] });

/** Ends a host's machines and deletes all that it stored. */
export async function wipeHost(data) {
  const driver = driverAt(data);
  for (const id of await driver.list()) await driver.sleep(id);
  await removeOwnedTree(data);
}

/** A turn waits only so long for its checkpoint, which may therefore be stored after the turn has ended. */
export const checkpointOf = (world, { code }, isWanted = () => true) =>
  waitFor(`the checkpoint of ${code}`, async () => {
    const rows = await world.hub.db.$client`select checkpoints.* from checkpoints join threads using (machine_id)
      where code = ${code}`;
    return rows.find(isWanted);
  });

/** A thread whose agent runs whichever command it is sent. `sh` gives all that the model is told of it. */
export async function shellThread(world, project) {
  const cue = world.cue(({ latest }) => {
    const command = /<run>([\s\S]*)<\/run>/.exec(latest)?.[1];
    return command ? runBash(Buffer.from(command, "base64").toString()) : "Done.";
  });
  let thread = null;
  const turnsEnded = async () => (thread ? (await world.events(thread, "turn_ended")).length : 0);
  async function send(command) {
    const text = `${cue} <run>${Buffer.from(command).toString("base64")}</run>`;
    if (thread) await world.call("threads.continue", { threadId: thread.code, text });
    else thread = await world.call("threads.dispatch", { projectId: project.key, text });
  }
  async function sh(command) {
    const before = await turnsEnded();
    await send(command);
    await waitFor("the turn to end", async () => (await turnsEnded()) > before);
    return (await world.events(thread, "tool_result"))
      .at(-1)
      .content.map(({ text }) => text)
      .join("\n");
  }
  return {
    cue,
    send,
    sh,
    get code() {
      return thread.code;
    },
  };
}
