import { mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createZstdCompress, createZstdDecompress } from "node:zlib";
import type { Hub } from "../hub.ts";
import type { MachineDriver } from "../machines/driver.ts";
import { asOwner, FIRST_ID, removeOwnedTree } from "../machines/local/identity.ts";
import { createLayerStore } from "../machines/local/layer-store.ts";
import { layers } from "../machines/tables.ts";
import { startProgram, succeeded } from "../run-program.ts";
import type { ObjectStore } from "../store/object-store.ts";
import { alone } from "./file-lock.ts";

// An overlay keeps deletions and renames in extended attributes.
const TAR = ["tar", "--numeric-owner", "--xattrs", "--xattrs-include=*", "--sparse"];

const objectKey = (layer: string): string => `layers/${layer}.local-${FIRST_ID}.tar.zst`;

/** Has the local driver keep a copy of each layer in the object store, and fetch those that other hosts made. */
export function sharingLayers(
  driver: MachineDriver,
  objects: ObjectStore,
  dataDirectory: string,
): Partial<MachineDriver> {
  const root = join(dataDirectory, "layers");
  const downloads = join(dataDirectory, "layer-downloads");

  async function upload(layer: string): Promise<void> {
    const tar = startProgram(asOwner([...TAR, "--create", "--directory", join(root, layer), "files"]));
    const packed = createZstdCompress();
    // The stream ends only if tar succeeds, so that half a layer is never stored.
    void Promise.all([succeeded(tar), pipeline(tar.stdout, packed, { end: false })]).then(
      () => packed.end(),
      (error) => packed.destroy(error),
    );
    await objects.put(objectKey(layer), packed).finally(() => tar.stdout.destroy());
  }

  async function download(layer: string): Promise<boolean> {
    const packed = await objects.get(objectKey(layer));
    if (!packed) return false;
    const folder = join(downloads, layer);
    await Promise.all([removeOwnedTree(folder), driver.removeLayer(layer)]);
    await mkdir(folder);
    try {
      const tar = startProgram(asOwner([...TAR, "--extract", "--preserve-permissions", "--ignore-zeros"]), {
        cwd: folder,
      });
      await Promise.all([succeeded(tar), pipeline(packed, createZstdDecompress(), tar.stdin)]);
      await createLayerStore(root).adoptLayer(layer, join(folder, "files"));
    } finally {
      await removeOwnedTree(folder);
    }
    return true;
  }

  async function hasLayer(layer: string): Promise<boolean> {
    if (await driver.hasLayer(layer)) return true;
    await mkdir(downloads, { recursive: true, mode: 0o700 });
    return alone(downloads, async () => (await driver.hasLayer(layer)) || download(layer));
  }

  return {
    hasLayer,
    capture: (id, layer) => driver.capture(id, layer).then(() => upload(layer)),
    storeDirectory: (directory, tar, earlier) =>
      driver.storeDirectory(directory, tar, earlier).then(() => upload(directory.layer)),
    removeLayer: (layer) => objects.remove(objectKey(layer)).then(() => driver.removeLayer(layer)),
  };
}

/** Removes this host's copies of layers that another host has collected. */
export async function removeCollectedLayers(hub: Hub, dataDirectory: string): Promise<void> {
  // A layer's row is written before its folder, so the folders are listed first.
  const present = await readdir(join(dataDirectory, "layers")).catch(() => []);
  const known = new Set((await hub.db.select().from(layers)).map(({ id }) => id));
  for (const layer of present) if (!known.has(layer)) await hub.machines.removeLayer(layer);
}
