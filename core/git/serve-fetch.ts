import { type Duplex, Transform } from "node:stream";
import type { Hub } from "../hub.ts";
import { startProgram, succeeded } from "../run-program.ts";
import type { Remote } from "./code-host.ts";
import { gitEnvironment } from "./git-environment.ts";
import type { Mirror } from "./mirrors.ts";

const PULL_REF = /ref-prefix (refs\/pull\/\d{1,9}\/(?:head|merge))\n/g;
/** A client names the refs that it wants before anything else. */
const OPENING_BYTES = 16_384;

/** Passes a client's words on, once the mirror has the pull requests that they name. */
function fetchingPullRefs(fetchRefs: (refs: string[]) => Promise<void>): Transform {
  const fetched = new Set<string>();
  let opening = "";
  return new Transform({
    async transform(chunk: Buffer, _encoding, done) {
      opening += chunk.toString("latin1", 0, OPENING_BYTES - opening.length);
      const named = [...opening.matchAll(PULL_REF)].map(([, ref = ""]) => ref).filter((ref) => !fetched.has(ref));
      for (const ref of named) fetched.add(ref);
      try {
        if (named.length > 0) await fetchRefs(named);
        done(null, chunk);
      } catch (error) {
        done(error as Error);
      }
    },
  });
}

/** The server's side of `git fetch`. A repository may have many thousand pull requests, so each is mirrored on request. */
export async function serveFetch(
  hub: Hub,
  mirror: Mirror,
  remote: Remote,
  connection: Duplex,
  request: string,
): Promise<void> {
  const GIT_PROTOCOL = request.includes("\0version=2\0") ? "version=2" : "version=0";
  const env = { ...gitEnvironment(mirror.directory), GIT_PROTOCOL };
  const uploader = startProgram(["git", "upload-pack", "--timeout=600", mirror.directory], { env });
  const asked = fetchingPullRefs((refs) => hub.mirrors.fetchRefs(mirror, remote, refs));
  const refused = new Promise((_, reject) => asked.once("error", reject));
  connection.pipe(asked).pipe(uploader.stdin);
  uploader.stdout.pipe(connection, { end: false });
  connection.once("close", () => uploader.kill());
  await Promise.race([succeeded(uploader), refused]);
}
