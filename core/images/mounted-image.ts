import { MACHINE_USER, PACKAGES_PATH } from "../machines/driver.ts";
import { type Service, type ServiceKind, serviceVariables } from "../services/known-services.ts";

/** A workspace image as a machine needs it. */
export interface MountedImage {
  /** Of its build. */
  id: string;
  layer: string;
  summary: string[];
  services: Service[];
  variables: Record<string, string>;
}

/** Where an image keeps the data directory that a service starts from. */
export const seedPath = (kind: ServiceKind): string => `${PACKAGES_PATH}/seeds/${kind}`;

/** What an image adds to every shell. A project's variables go on top. */
export function imageVariables(image: MountedImage | null): Record<string, string> {
  if (!image) return {};
  // The packages are read-only, so `npm install --global` needs another place.
  return { NPM_CONFIG_PREFIX: `${MACHINE_USER.home}/.local`, ...image.variables, ...serviceVariables(image.services) };
}
