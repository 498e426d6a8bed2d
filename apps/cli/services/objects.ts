import { join } from "node:path";
import type { Config } from "../../../core/config.ts";
import { createFolderStore, type ObjectStore } from "../../../core/store/object-store.ts";

export const objectsFolder = (dataDirectory: string): string => join(dataDirectory, "objects");

export async function openObjectStore(config: Config, dataDirectory: string): Promise<ObjectStore> {
  const location = config.ROUSE_OBJECT_STORE ?? objectsFolder(dataDirectory);
  if (!location.startsWith("s3://")) return createFolderStore(location);
  return (await import("../../../core/store/s3-store.ts")).createS3Store(location, config);
}
