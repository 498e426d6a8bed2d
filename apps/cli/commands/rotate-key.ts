import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { requireStoppedHub } from "../../../core/backup/database-state.ts";
import { rotateKey } from "../../../core/backup/rotate-key.ts";
import { readVariables, secretKey } from "../../../core/config.ts";
import { Refusal } from "../../../core/errors.ts";
import { generateKey } from "../../../core/secrets/cipher.ts";
import { keepSecret } from "../data-folder.ts";
import { openOffline, requireKey } from "../services/open-offline.ts";

const variables = z.object({
  ROUSE_NEW_SECRET_KEY: secretKey.optional(),
});

export async function rotateSecretKey(): Promise<void> {
  const { ROUSE_NEW_SECRET_KEY: given } = readVariables(variables, process.env);
  await using resources = new AsyncDisposableStack();
  const { config, data, sql } = await openOffline(process.env, resources);
  await requireStoppedHub(sql, "rotate the key");
  const oldKey = await requireKey(sql, config, data);
  if (config.ROUSE_SECRET_KEY && !given)
    throw new Refusal("BAD_REQUEST", "Set ROUSE_NEW_SECRET_KEY to the new key (openssl rand -hex 32).");

  // On disk before it is used, so that a run which is cut off is finished by the next.
  const newKey = given ?? keepSecret(data, "secret-key.next", generateKey);
  const count = await rotateKey(sql, oldKey, newKey);
  if (given) rmSync(join(data, "secret-key"), { force: true });
  else renameSync(join(data, "secret-key.next"), join(data, "secret-key"));
  console.log(`${count} stored secrets are now encrypted with the new key. Earlier backups still need the old one.`);
  if (given) console.log("Set ROUSE_SECRET_KEY to the new key for every process before you start it.");
}
