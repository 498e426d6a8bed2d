import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { getCACertificates } from "node:tls";
import { GIT_PROXY_PATH, type MachineSpec } from "../driver.ts";
import { containerConfig } from "./container-config.ts";
import { isRootless } from "./identity.ts";

export const GATEWAY_SOCKET = "host/git.sock";

// The retries carry a running `git push` across a restart of the hub.
const GIT_PROXY = `#!/bin/sh\nexec socat -t 600 - UNIX-CONNECT:/run/rouse/${GATEWAY_SOCKET},retry=120,interval=0.25\n`;

const FSTAB = [
  `overlay rootfs overlay lowerdir=base,upperdir=upper,workdir=work,volatile,${isRootless ? "userxattr" : "redirect_dir=on"}`,
  "sysfs sys sysfs ro,nosuid,nodev,noexec",
  // The machine's root cannot search the hub's private folders, so the runtime gets this one by another path.
  ". /mnt none rbind",
].join("\n");

const HOST_BUNDLE = process.env.SSL_CERT_FILE ?? "/etc/ssl/certs/ca-certificates.crt";
let certificates: string | undefined;

/** Writes what the supervisor reads. These are a few small files, for which the thread pool would only add delay. */
export function layOutMachine(folder: string, spec: MachineSpec, baseImage: string, networkRules: string): void {
  for (const name of ["", "upper", "work", "rootfs", "sys", "host", "shell"]) {
    if (mkdirSync(join(folder, name), { recursive: true })) chmodSync(join(folder, name), 0o755);
  }
  // A machine keeps the image that it was made on.
  if (!existsSync(join(folder, "base"))) symlinkSync(baseImage, join(folder, "base"));

  certificates ??= [
    ...(existsSync(HOST_BUNDLE) ? [readFileSync(HOST_BUNDLE, "utf8")] : getCACertificates("bundled")),
    ...(process.env.NODE_EXTRA_CA_CERTS === HOST_BUNDLE ? [] : getCACertificates("extra")),
  ].join("\n");
  const files = {
    "config.json": JSON.stringify(containerConfig(spec)),
    fstab: `${FSTAB}\n`,
    "network-rules": networkRules,
    "host/ca.pem": certificates,
    [`host/${basename(GIT_PROXY_PATH)}`]: GIT_PROXY,
  };
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(folder, name), content);
    chmodSync(join(folder, name), 0o755);
  }
}
