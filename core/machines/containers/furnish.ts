import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { hostCertificates } from "../base-system/certificates.ts";
import { CA_BUNDLE } from "../base-system/process.ts";
import { GIT_PROXY_PATH, type MachineSpec, STATE_PATH, type StoredDirectory } from "../driver.ts";
import { type OpenShell, quote, scriptOutput } from "../shell.ts";
import { GATEWAY_FOLDER } from "./gateways.ts";
import { type StoredLayers, UNPACK } from "./stored-layers.ts";

const GIT_PROXY = readFileSync(join(import.meta.dirname, "git-proxy.sh"), "utf8");
const MARKS = `${STATE_PATH}/restored`;

/** Made once a new disk is ready. It has the id because a snapshot keeps the mark of the machine that it came from. */
export const diskMark = (id: string): string => `${MARKS}/disk-${id}`;

function restoreCacheScript({ layer, path }: StoredDirectory): string {
  return `exec 9>>${MARKS}/${layer}; flock 9
[[ -s ${MARKS}/${layer} ]] && exit
mkdir -p ${quote(path)} && ${UNPACK} --directory=${quote(path)} && echo whole >&9`;
}

/** Gives a running container the hub's files, and a new disk its caches. Safe to repeat, and needs no sudo. */
export async function furnish(openShell: OpenShell, spec: MachineSpec, layers: StoredLayers): Promise<void> {
  const mark = diskMark(spec.id);
  const caches = spec.caches ?? [];
  const script = `mkdir -p ${GATEWAY_FOLDER} ${dirname(GIT_PROXY_PATH)} || exit
exec 9<${GATEWAY_FOLDER}; flock 9
[[ -e ${CA_BUNDLE} ]] || { cat >${CA_BUNDLE}.new && mv ${CA_BUNDLE}.new ${CA_BUNDLE}; } || exit
[[ -x ${GIT_PROXY_PATH} ]] || { printf %s ${quote(GIT_PROXY)} >${GIT_PROXY_PATH} && chmod +x ${GIT_PROXY_PATH}; } || exit
cat >/dev/null
[[ -e ${mark} ]] || { mkdir -p ${MARKS}; ${caches.length > 0 ? "echo new" : `: >${mark}`}; } 2>/dev/null; true`;
  const answer = await scriptOutput(openShell, script, { input: Buffer.from(hostCertificates()) });
  if (answer.toString() !== "new\n") return;
  // A machine works without a cache, so one that cannot be restored does not keep it from starting.
  await Promise.allSettled(caches.map((cache) => layers.feed(cache.layer, openShell, restoreCacheScript(cache))));
  await scriptOutput(openShell, `: >${mark}`);
}
