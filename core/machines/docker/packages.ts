import type Docker from "dockerode";
import { fillOnce, type StoredLayers, UNPACK_AS_USER } from "../containers/stored-layers.ts";
import { PACKAGES_PATH } from "../driver.ts";
import { layerVolume, UNPACKER_LABEL, unpackerContainer } from "./container-options.ts";
import { NOT_FOUND, tolerate } from "./engine.ts";
import { execShell } from "./exec.ts";

/** An empty volume that says the other is whole: looking inside that one would take a container. */
const wholeMark = (layer: string): string => `${layerVolume(layer)}-whole`;

/** Unpacks a layer into a volume, once, for all machines to mount. */
export async function ensurePackagesVolume(
  docker: Docker,
  layers: StoredLayers,
  layer: string,
  image: string,
): Promise<void> {
  const found = [layerVolume(layer), wholeMark(layer)].map((name) =>
    docker.getVolume(name).inspect().catch(tolerate(NOT_FOUND)),
  );
  if ((await Promise.all(found)).every(Boolean)) return;
  await docker.getVolume(wholeMark(layer)).remove().catch(tolerate(NOT_FOUND));
  const unpacker = await docker.createContainer(unpackerContainer(layer, image));
  try {
    await unpacker.start();
    await layers.feed(layer, () => execShell(unpacker), fillOnce(PACKAGES_PATH, UNPACK_AS_USER));
  } finally {
    await unpacker.remove({ force: true });
  }
  await docker.createVolume({ Name: wholeMark(layer) });
}

export async function removePackagesVolume(docker: Docker, layer: string): Promise<void> {
  // A worker that died while it unpacked has left its container, which holds the volume.
  const holders = await docker.listContainers({ all: true, filters: { label: [`${UNPACKER_LABEL}=${layer}`] } });
  for (const { Id } of holders) await docker.getContainer(Id).remove({ force: true });
  for (const name of [wholeMark(layer), layerVolume(layer)])
    await docker.getVolume(name).remove().catch(tolerate(NOT_FOUND));
}
