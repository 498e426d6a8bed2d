import type { Duplex } from "node:stream";
import { eq } from "drizzle-orm";
import { describeError } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { pickRepository } from "../projects/repositories.ts";
import { projects, type Repository } from "../projects/tables.ts";
import { startProgram, succeeded } from "../run-program.ts";
import type { Masker } from "../secrets/masker.ts";
import { only } from "../store/database.ts";
import { threads } from "../threads/tables.ts";
import type { GitAccess } from "./git-access.ts";
import { gitEnvironment } from "./git-environment.ts";
import { packet, readPacket } from "./packets.ts";
import { receivePush } from "./receive-push.ts";
import { findRemote } from "./remote.ts";

export const GATEWAY_HOST = "rouse";
/** Each connection runs git on the hub's host, outside the machine's limits. */
const MAX_CONNECTIONS = 8;
// The first line of git's own daemon protocol.
const REQUEST = /^git-(upload|receive)-pack \/([^\0]+?)(?:\.git)?\/?\0/;

export const gatewayUrl = (repository: Repository): string => `git://${GATEWAY_HOST}/${repository.name}.git`;

async function serveFetch({ mirror }: GitAccess, connection: Duplex, request: string): Promise<void> {
  const GIT_PROTOCOL = request.includes("\0version=2\0") ? "version=2" : "version=0";
  const env = { ...gitEnvironment(mirror.directory), GIT_PROTOCOL };
  const uploader = startProgram(["git", "upload-pack", "--timeout=600", mirror.directory], { env });
  connection.pipe(uploader.stdin);
  uploader.stdout.pipe(connection, { end: false });
  connection.once("close", () => uploader.kill());
  await succeeded(uploader);
}

async function serve(hub: Hub, threadId: string, masker: Masker, connection: Duplex): Promise<void> {
  const request = (await readPacket(connection)) ?? "";
  const [, service, name] = REQUEST.exec(request) ?? [];
  if (!name) throw new Error("The gateway serves only fetches and pushes");
  const { threads: thread, projects: project } = only(
    await hub.db
      .select()
      .from(threads)
      .innerJoin(projects, eq(projects.id, threads.projectId))
      .where(eq(threads.id, threadId)),
  );
  const repository = pickRepository(project, name);
  const mirror = await hub.mirrors.refresh(await findRemote(hub, repository, "read"));
  const access = { thread, repository, mirror, masker };
  await (service === "upload" ? serveFetch(access, connection, request) : receivePush(hub, access, connection));
}

/** Serves the git connections of one thread's machine. The machine needs no credential: the socket is its identity. */
export function gitGateway(hub: Hub, threadId: string, masker: Masker): (connection: Duplex) => void {
  let openConnections = 0;
  return async (connection) => {
    connection.on("error", () => {});
    try {
      if (++openConnections > MAX_CONNECTIONS)
        throw new Error(`A machine may have ${MAX_CONNECTIONS} git connections at once`);
      await serve(hub, threadId, masker, connection);
    } catch (error) {
      connection.write(packet(`ERR ${masker.mask(describeError(error)).slice(0, 2000)}`));
    } finally {
      openConnections--;
      connection.unpipe().resume().end();
    }
  };
}
