import type { Readable } from "node:stream";
import { fillOnce, type StoredLayers, UNPACK, UNPACK_AS_USER, WHOLE_MARK } from "../containers/stored-layers.ts";
import type { MachineSpec } from "../driver.ts";
import { type OpenShell, scriptOutput } from "../shell.ts";
import { DISK, KEPT_DIRECTORIES } from "./manifests.ts";

const ROOT = `${DISK}/root`;
const EXACTLY = "--numeric-owner --xattrs --xattrs-include=security.capability";

const PACK = `tar --create --sparse ${EXACTLY} --directory=${ROOT} ${KEPT_DIRECTORIES.join(" ")} | zstd -1 -T2`;

/** The machine's whole disk, compressed. `helper` must give a shell that fails when its script does. */
export async function packDisk(helper: OpenShell): Promise<Readable> {
  const shell = await helper();
  shell.write(`set -o pipefail; ${PACK}; exit\n`);
  return shell;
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
