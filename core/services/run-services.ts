import { readFileSync } from "node:fs";
import { join } from "node:path";
import { TurnFailure } from "../errors.ts";
import { imageVariables, type MountedImage, seedPath } from "../images/mounted-image.ts";
import { USUAL_VARIABLES } from "../machines/running-machine.ts";
import { assignments, type OpenShell, scriptOutput } from "../machines/shell.ts";
import type { Masker } from "../secrets/masker.ts";
import { describeDeath, readDeath } from "./deaths.ts";
import { KNOWN_SERVICES, SERVICES_PATH, type Service } from "./known-services.ts";

const START_SERVICE = readFileSync(join(import.meta.dirname, "start-service.sh"), "utf8");
const READY_TIMEOUT_SECONDS = 120;
const STOP_TIMEOUT_SECONDS = 30;

export interface StartedService {
  service: Service;
  run: string;
  /** The run before this one, if it died. */
  earlier?: string;
}

async function startService(
  openShell: OpenShell,
  image: MountedImage,
  service: Service,
  variables: Record<string, string>,
  masker: Masker,
): Promise<StartedService> {
  const { name, kind, port, major } = service;
  const known = kind && KNOWN_SERVICES[kind];
  const given = {
    root: SERVICES_PATH,
    name,
    data: [name, kind, major].filter(Boolean).join("."),
    seed: kind ? seedPath(kind) : "",
    command: known?.command ?? service.command ?? "",
    probe: known?.probe ?? "true",
    // A project's PGPORT, say, is meant for clients.
    exports: assignments({ ...imageVariables(image), ...(known ? {} : variables) }, "export "),
    timeout_seconds: String(READY_TIMEOUT_SECONDS),
  };
  const exported = assignments({ ...USUAL_VARIABLES, PORT: String(port) }, "export ");
  const answer = (await scriptOutput(openShell, `${exported}\n${assignments(given)}\n${START_SERVICE}`)).toString();
  const [, state, run] = /^(ready|died|late) ([\w-]+)$/m.exec(answer) ?? [];
  if (!run) throw new Error(`The service ${name} could not be started: ${answer.slice(-500)}`);
  if (state === "ready") return { service, run, earlier: /^earlier ([\w-]+)$/m.exec(answer)?.[1] };

  const death = await readDeath(openShell, masker, name, run);
  if (state === "died") throw new TurnFailure(describeDeath(death, " before it was ready"));
  throw new TurnFailure(
    `The service ${name} was not ready on port ${port} after ${READY_TIMEOUT_SECONDS} s. The end of its log:\n${death.log}`,
  );
}

/** Starts those of an image's services that are not running, side by side, and waits until all are ready. */
export async function startServices(
  openShell: OpenShell,
  image: MountedImage | null,
  variables: Record<string, string>,
  masker: Masker,
): Promise<StartedService[]> {
  return Promise.all(
    image?.services.map((service) => startService(openShell, image, service, variables, masker)) ?? [],
  );
}

/** Lets the services close their files, so that they need no recovery when a snapshot is restored. */
export async function stopServices(openShell: OpenShell, image: MountedImage | null): Promise<void> {
  const stops = image?.services.map(({ name, kind }) => {
    const signal = (kind && KNOWN_SERVICES[kind].stopSignal) ?? "TERM";
    const script = `cd ${SERVICES_PATH}/run; read -r run <${name}.current; read -r pid <$run.pid
read -r _ _ _ _ group _ </proc/$pid/stat || exit 0
kill -${signal} $pid; flock --wait ${STOP_TIMEOUT_SECONDS} --shared $run.lock true; kill -KILL -- -$group 2>/dev/null; true`;
    return scriptOutput(openShell, script);
  });
  await Promise.all(stops ?? []);
}
