import { createHash, randomUUID } from "node:crypto";
import { createReadStream, existsSync, statSync } from "node:fs";
import { glob, mkdir, readlink, rename, rm, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { DAY_MS } from "../clock.ts";
import type { Config } from "../config.ts";
import { describeError, Refusal } from "../errors.ts";
import { baseImagePath, ensureBaseImage } from "../machines/local/base-image.ts";
import { asOwner, FIRST_ID, removeOwnedTree } from "../machines/local/identity.ts";
import { runProgram } from "../run-program.ts";
import { baseImageLink, currentBaseImage, type Places } from "./base-image-link.ts";

const IMPORT_ROOTFS = join(import.meta.dirname, "import-rootfs.sh");
/** Hubs share a cache and know nothing of each other's machines, so an image goes only after this long unused. */
const UNUSED_DAYS = 60;

// Files carry the system's time, so the hub's clock is of no use here.
const ageInDays = (path: string): number => (Date.now() - statSync(path).mtimeMs) / DAY_MS;

export async function useImage(dataDirectory: string, image: string): Promise<void> {
  const draft = join(dataDirectory, `.${randomUUID()}`);
  await symlink(image, draft);
  await rename(draft, baseImageLink(dataDirectory));
}

/** Named after the file's content, so that hosts given the same file can use each other's snapshots. */
async function importRootfs(cacheDirectory: string, tar: string): Promise<string> {
  try {
    const digest = createHash("sha256");
    await pipeline(createReadStream(tar), digest);
    const image = join(dirname(baseImagePath(cacheDirectory)), `own-${digest.digest("hex").slice(0, 12)}-${FIRST_ID}`);
    await mkdir(dirname(image), { recursive: true, mode: 0o700 });
    await runProgram(["flock", `${image}.lock`, "bash", IMPORT_ROOTFS, tar, image, String(FIRST_ID), ...asOwner([])]);
    return image;
  } catch (error) {
    throw new Refusal("BAD_REQUEST", `ROUSE_BASE_ROOTFS cannot be used. ${describeError(error).split("\n").at(-1)}`);
  }
}

export async function useOwnImage(places: Places, tar: string): Promise<void> {
  await useImage(places.dataDirectory, await importRootfs(places.cacheDirectory, tar));
}

/** Goes back to the built-in image, unless the one in use is a refresh of this release's. */
export async function dropOutdatedImage({ dataDirectory, cacheDirectory }: Places): Promise<void> {
  const link = baseImageLink(dataDirectory);
  const target = await readlink(link).catch(() => undefined);
  if (target && !target.startsWith(baseImagePath(cacheDirectory))) await rm(link, { force: true });
}

/** Builds the image anew from today's packages, once in each period. Hosts agree on its name without talking. */
export async function refreshBaseImage(config: Config, places: Places): Promise<void> {
  const days = config.ROUSE_BASE_REFRESH_DAYS;
  if (config.ROUSE_BASE_ROOTFS || days === 0) return;
  const first = baseImagePath(places.cacheDirectory);
  const isFresh = currentBaseImage(places) === first && ageInDays(`${first}/etc/hostname`) < days;
  if (isFresh && !config.ROUSE_OBJECT_STORE) return;
  const periodStart = new Date(Date.now() - (Date.now() % (days * DAY_MS)));
  const image = `${first}-${periodStart.toISOString().slice(0, 10)}`;
  await ensureBaseImage(places.cacheDirectory, image);
  await useImage(places.dataDirectory, image);
}

/** Marks the images that this hub's machines rest on, and removes those that no hub has marked for long. */
export async function removeUnusedBaseImages(places: Places): Promise<void> {
  const links = await Array.fromAsync(glob("machines/*/lower/0", { cwd: places.dataDirectory }));
  const targets = await Promise.all(links.map((link) => readlink(join(places.dataDirectory, link)).catch(() => [])));
  for (const image of new Set([currentBaseImage(places), ...targets.flat()])) await writeFile(`${image}.used`, "");

  const folder = dirname(baseImagePath(places.cacheDirectory));
  for await (const mark of glob("*.used", { cwd: folder })) {
    const image = join(folder, mark.slice(0, -".used".length));
    if (image === baseImagePath(places.cacheDirectory) || ageInDays(`${image}.used`) < UNUSED_DAYS) continue;
    // Renamed first, so that half an image is never taken for a whole one.
    if (existsSync(image)) await rename(image, `${image}.partial`);
    await removeOwnedTree(`${image}.partial`);
    await rm(`${image}.used`);
  }
}
