import { mkdir, mkdtempDisposable } from "node:fs/promises";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { describeError } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { startProgram, succeeded } from "../run-program.ts";
import { settleFirstPushes } from "./first-pushes.ts";
import { forwardPush, type Quarantine, type RefUpdate } from "./forward-push.ts";
import type { GitAccess } from "./git-access.ts";
import { gitEnvironment } from "./git-environment.ts";
import { FLUSH, packet, readPacket } from "./packets.ts";

const NO_COMMIT = "0".repeat(40);
const CAPABILITIES = "report-status delete-refs ofs-delta";
const UPDATE = /^([0-9a-f]{40}) ([0-9a-f]{40}) (refs\/[^\s\0:*?[\\^~]+)(\0|$)/;
const MAX_REFS = 100;
/** GitHub takes no more in one push. */
const MAX_PACK_BYTES = 2 ** 31;

function advertise({ mirror }: GitAccess): string {
  const refs = [...mirror.branches].map(([name, commit]) => `${commit} refs/heads/${name}`);
  const [first = `${NO_COMMIT} capabilities^{}`, ...rest] = refs;
  return [`${first}\0${CAPABILITIES}`, ...rest].map(packet).join("") + FLUSH;
}

async function readUpdates(connection: Duplex): Promise<RefUpdate[]> {
  const updates: RefUpdate[] = [];
  const commitOf = (id?: string) => (id === NO_COMMIT ? undefined : id);
  for (let line = await readPacket(connection); line !== undefined; line = await readPacket(connection)) {
    if (line.startsWith("shallow ")) continue;
    const [, from, to, ref] = UPDATE.exec(line) ?? [];
    if (!ref) throw new Error("That is not a push");
    if (updates.push({ ref, from: commitOf(from), to: commitOf(to) }) > MAX_REFS) {
      throw new Error(`A push may change ${MAX_REFS} refs at most`);
    }
  }
  return updates;
}

async function storePack(connection: Duplex, env: NodeJS.ProcessEnv): Promise<void> {
  const indexer = startProgram(
    ["git", "index-pack", "--stdin", "--fix-thin", "--strict", `--max-input-size=${MAX_PACK_BYTES}`],
    { env },
  );
  connection.pipe(indexer.stdin);
  connection.once("close", () => indexer.stdin.end());
  indexer.stdout.resume();
  await succeeded(indexer);
}

/** The server's side of `git push`. The objects stay out of the mirror, which only ever holds what the remote does. */
export async function receivePush(hub: Hub, access: GitAccess, connection: Duplex): Promise<void> {
  // Also when git finds nothing to send, as it does after a push that arrived unseen.
  await settleFirstPushes(hub, access);
  connection.write(advertise(access));
  const updates = await readUpdates(connection);
  if (updates.length === 0) return;

  const { directory } = access.mirror;
  // `git gc` clears away folders named like this one, should a crash leave it.
  await using incoming = await mkdtempDisposable(join(directory, "objects/tmp_push_"));
  await mkdir(join(incoming.path, "pack"));
  const quarantine: Quarantine = {
    GIT_OBJECT_DIRECTORY: incoming.path,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(directory, "objects")),
  };
  if (updates.some(({ to }) => to)) await storePack(connection, { ...gitEnvironment(directory), ...quarantine });

  const report = ["unpack ok"];
  for (const update of updates) {
    const refused = (error: unknown) =>
      `ng ${update.ref} ${access.masker.mask(describeError(error)).replace(/\s+/g, " ").slice(0, 2000)}`;
    report.push(await forwardPush(hub, access, quarantine, update).then(() => `ok ${update.ref}`, refused));
  }
  connection.write(report.map(packet).join("") + FLUSH);
}
