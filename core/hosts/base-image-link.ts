import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { baseImagePath } from "../machines/local/base-image.ts";

export interface Places {
  dataDirectory: string;
  cacheDirectory: string;
}

/** Points at a refreshed image, or the operator's own. */
export const baseImageLink = (dataDirectory: string): string => join(dataDirectory, "base-image");

/** The folder that new local machines start from. */
export function currentBaseImage({ dataDirectory, cacheDirectory }: Places): string {
  const link = baseImageLink(dataDirectory);
  return existsSync(link) ? realpathSync(link) : baseImagePath(cacheDirectory);
}
