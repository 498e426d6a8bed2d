import {
  chmodSync,
  existsSync,
  lchownSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { hostCertificates } from "../base-system/certificates.ts";
import { GIT_PROXY_PATH, type MachineSpec, PACKAGES_PATH } from "../driver.ts";
import { containerConfig } from "./container-config.ts";
import { FIRST_ID, isRootless } from "./identity.ts";

export const GATEWAY_SOCKET = "host/git.sock";

// The retries carry a running `git push` across a restart of the hub.
const GIT_PROXY = `#!/bin/sh\nexec socat -t 600 'STDIN!!STDOUT,shut-close' UNIX-CONNECT:/run/rouse/${GATEWAY_SOCKET},retry=120,interval=0.25\n`;

const layerFiles = (layer: string): string => `../../layers/${layer}/files`;

/** Links the layers of a new disk under short names, since mount options are limited to 4 KB. Topmost first. */
function linkLowerLayers(folder: string, { caches = [], snapshot }: MachineSpec, baseImage: string): string[] {
  const lower = join(folder, "lower");
  // A machine keeps the layers that it was made on.
  if (!existsSync(lower)) {
    const targets = [snapshot ?? [], caches.map(({ layer }) => layer)].flat().map((layer) => `../${layerFiles(layer)}`);
    const partial = mkdtempSync(`${lower}-`);
    for (const [index, target] of [baseImage, ...targets].entries()) symlinkSync(target, join(partial, String(index)));
    renameSync(partial, lower);
  }
  return readdirSync(lower)
    .map((_, index) => `lower/${index}`)
    .reverse();
}

function fstab(lowerLayers: string[], { packages }: MachineSpec): string {
  const renames = isRootless ? "userxattr" : "redirect_dir=on";
  return [
    `overlay rootfs overlay lowerdir=${lowerLayers.join(":")},upperdir=upper,workdir=work,volatile,${renames}\n`,
    "sysfs sys sysfs ro,nosuid,nodev,noexec\n",
    packages ? `${layerFiles(packages)}${PACKAGES_PATH} packages none bind\n` : "",
    // The machine's root cannot search the hub's private folders, so the runtime gets this one by another path.
    ". /mnt none rbind\n",
  ].join("");
}

/** Writes what the supervisor reads. These are a few small files, for which the thread pool would only add delay. */
export function layOutMachine(folder: string, spec: MachineSpec, baseImage: string, networkRules: string): void {
  for (const name of ["", "upper", "work", "rootfs", "sys", "host", "shell", "packages"]) {
    if (mkdirSync(join(folder, name), { recursive: true })) chmodSync(join(folder, name), 0o755);
  }
  // Without root only the supervisor can do this, for which it has to start a program.
  if (!isRootless) for (const name of ["upper", "shell"]) lchownSync(join(folder, name), FIRST_ID, FIRST_ID);

  const files = {
    "config.json": JSON.stringify(containerConfig(spec)),
    fstab: fstab(linkLowerLayers(folder, spec, baseImage), spec),
    "network-rules": networkRules,
    "host/ca.pem": hostCertificates(),
    [`host/${basename(GIT_PROXY_PATH)}`]: GIT_PROXY,
  };
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(folder, name), content);
    chmodSync(join(folder, name), 0o755);
  }
}
