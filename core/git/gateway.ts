import type { Duplex } from "node:stream";
import { eq } from "drizzle-orm";
import { describeError } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { getProject } from "../projects/find-project.ts";
import { pickRepository } from "../projects/repositories.ts";
import { type Project, projects, type Repository } from "../projects/tables.ts";
import type { Masker } from "../secrets/masker.ts";
import { only } from "../store/database.ts";
import { type Thread, threads } from "../threads/tables.ts";
import { packet, readPacket } from "./packets.ts";
import { receivePush } from "./receive-push.ts";
import { findRemote } from "./remote.ts";
import { serveFetch } from "./serve-fetch.ts";

export const GATEWAY_HOST = "rouse";
/** Each connection runs git on the hub's host, outside the machine's limits. */
const MAX_CONNECTIONS = 8;
// The first line of git's own daemon protocol.
const REQUEST = /^git-(upload|receive)-pack \/([^\0]+?)(?:\.git)?\/?\0/;

/** Whose machine connects, as it is now. */
type Client = () => Promise<{ project: Project; thread?: Thread }>;

export const gatewayUrl = (repository: Repository): string => `git://${GATEWAY_HOST}/${repository.name}.git`;

async function serve(hub: Hub, client: Client, masker: Masker, connection: Duplex): Promise<void> {
  const request = (await readPacket(connection)) ?? "";
  const [, service, name] = REQUEST.exec(request) ?? [];
  if (!name) throw new Error("The gateway serves only fetches and pushes");
  const { project, thread } = await client();
  const repository = pickRepository(project, name);
  const remote = await findRemote(hub, repository, "read");
  const mirror = await hub.mirrors.refresh(remote);
  if (service === "upload") return serveFetch(hub, mirror, remote, connection, request);
  if (!thread) throw new Error("This machine may read the repository but not push to it");
  await receivePush(hub, { thread, repository, mirror, masker }, connection);
}

function gateway(hub: Hub, client: Client, masker: Masker): (connection: Duplex) => void {
  let openConnections = 0;
  return async (connection) => {
    connection.on("error", () => {});
    try {
      if (++openConnections > MAX_CONNECTIONS)
        throw new Error(`A machine may have ${MAX_CONNECTIONS} git connections at once`);
      await serve(hub, client, masker, connection);
    } catch (error) {
      connection.write(packet(`ERR ${masker.mask(describeError(error)).slice(0, 2000)}`));
    } finally {
      openConnections--;
      connection.unpipe().resume().end();
    }
  };
}

/** Serves the git connections of one thread's machine. The machine needs no credential: the socket is its identity. */
export function gitGateway(hub: Hub, threadId: string, masker: Masker): (connection: Duplex) => void {
  const client = () =>
    hub.db
      .select({ thread: threads, project: projects })
      .from(threads)
      .innerJoin(projects, eq(projects.id, threads.projectId))
      .where(eq(threads.id, threadId))
      .then(only);
  return gateway(hub, client, masker);
}

/** The same for a machine that belongs to no thread, and may only fetch. */
export function readOnlyGateway(hub: Hub, projectId: string, masker: Masker): (connection: Duplex) => void {
  const client = async () => ({ project: await getProject(hub.db, projectId) });
  return gateway(hub, client, masker);
}
