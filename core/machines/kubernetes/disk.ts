import { fillOnce, type StoredLayers, UNPACK, UNPACK_AS_USER, WHOLE_MARK } from "../containers/stored-layers.ts";
import type { MachineSpec } from "../driver.ts";
import { type OpenShell, scriptOutput } from "../shell.ts";
import { DISK, KEPT_DIRECTORIES } from "./manifests.ts";

const ROOT = `${DISK}/root`;
const EXACTLY = "--numeric-owner --xattrs --xattrs-include=security.capability";

const PACK = `tar --create --sparse ${EXACTLY} --directory=${ROOT} ${KEPT_DIRECTORIES.join(" ")} | zstd -1 -T2`;

/** The machine's whole disk, compressed. Its size is checked, since an exec can lose the end of its output. */
export async function* packDisk(helper: OpenShell): AsyncGenerator<Buffer> {
  const shell = await helper();
  shell.write(`set -o pipefail; ${PACK} | dd bs=64K 2>/run/packed; exit\n`);
  let bytes = 0;
  for await (const chunk of shell as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    yield chunk;
  }
  const sent = Number.parseInt((await scriptOutput(helper, "tail -n 1 /run/packed")).toString(), 10);
  if (bytes !== sent) throw new Error("The disk's archive was cut short");
}

/** Through the helper container: gives a new volume its system, and any volume the packages of this waking. */
export async function fillDisk(
  helper: OpenShell,
  { snapshot, packages }: Pick<MachineSpec, "snapshot" | "packages">,
  layers: StoredLayers,
): Promise<void> {
  const packagesFolder = `${DISK}/packages/${packages}`;
  const look = `mkdir -p ${DISK}/packages
find ${DISK}/packages -mindepth 1 -maxdepth 1 ! -path ${packagesFolder} -exec rm -rf {} +
for folder in ${ROOT} ${packagesFolder}; do [[ ! -e $folder/${WHOLE_MARK} ]] || echo $folder; done`;
  const whole = (await scriptOutput(helper, look)).toString().split("\n");

  const fillRoot = () =>
    snapshot
      ? layers.feed(snapshot, helper, fillOnce(ROOT, `${UNPACK} ${EXACTLY}`))
      : scriptOutput(helper, fillOnce(ROOT, `cp --archive ${KEPT_DIRECTORIES.map((name) => `/${name}`).join(" ")} .`));
  await Promise.all([
    whole.includes(ROOT) || fillRoot(),
    packages &&
      !whole.includes(packagesFolder) &&
      layers.feed(packages, helper, fillOnce(packagesFolder, UNPACK_AS_USER)),
  ]);
}
