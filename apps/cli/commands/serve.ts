import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { dataDirectory } from "../../../bin/places.mjs";
import { readConfig } from "../../../core/config.ts";
import { describeError } from "../../../core/errors.ts";
import type { Hub } from "../../../core/hub.ts";
import { THREAD_PLATFORM } from "../../../core/outbox/outgoing.ts";
import { checkSecretKey } from "../services/check-key.ts";
import { setUp } from "../setup/set-up.ts";
import { type Role, startHub } from "../start-hub.ts";
import { stopRequested } from "../stop-requested.ts";

async function inviteFirstAdmin(hub: Hub, url: string): Promise<string> {
  const path = await (await import("../../auth/first-admin.ts")).firstSignInPath(hub);
  return path
    ? `\nSign in as the first admin (the link works once, within an hour):\n  ${hub.config.ROUSE_URL ?? url}${path}`
    : '\nFor a link that signs you in, run "rouse sign-in".';
}

export async function serve({ role }: { role: Role }): Promise<void> {
  readConfig(process.env);
  // On a large host V8 lets the heap grow to four times what is in use before it collects.
  setFlagsFromString("--heap-growing-percent=50");
  await setUp(process.env, role !== "web");
  const stopping = stopRequested();
  const { hub, url, stop } = await startHub(process.env, role);
  process.on("unhandledRejection", (err) => hub.log.error({ err }, "A background task failed"));

  const data = dataDirectory(process.env);
  // So that other commands find this hub whatever its port.
  if (role !== "worker") {
    writeFileSync(join(data, "url"), url);
    writeFileSync(join(data, "public-url"), hub.config.ROUSE_URL ?? url);
  }
  // Made first, so that whoever waits for the ready line also has the link.
  const invitation = role === "worker" ? "" : await inviteFirstAdmin(hub, url);
  const connected = [...hub.frontEnds.keys()].filter((name) => name !== THREAD_PLATFORM).join(", ") || "none yet";
  console.log(`Rouse is ready at ${url} (role: ${role}; platforms: ${connected}; data: ${data})${invitation}`);
  // Not fatal: whoever has lost the key needs the hub, to set the variables again.
  await checkSecretKey(hub).catch((error) => hub.log.error(describeError(error)));
  await stopping;
  await stop();
}
