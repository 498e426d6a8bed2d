import { readFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import type { EnvironmentEntry } from "../environments/entries.ts";
import { TurnFailure } from "../errors.ts";
import { imageVariables, type MountedImage, seedPath } from "../images/mounted-image.ts";
import { describeCommandOutput } from "../machines/command-output.ts";
import { STATE_PATH } from "../machines/driver.ts";
import { USUAL_VARIABLES } from "../machines/running-machine.ts";
import { assignments, type OpenShell, scriptOutput } from "../machines/shell.ts";
import type { Masker } from "../secrets/masker.ts";
import { KNOWN_SERVICES, type Service } from "./known-services.ts";

const START_SERVICE = readFileSync(join(import.meta.dirname, "start-service.sh"), "utf8");
const ROOT = `${STATE_PATH}/services`;
const READY_TIMEOUT_SECONDS = 120;
const STOP_TIMEOUT_SECONDS = 30;
/** Far more is fetched than shown, so that no cut falls inside a secret. */
const LOG_SAMPLE_BYTES = 128 * 1024;
const LOG_CHARACTERS = 2000;

export type Death = Extract<EnvironmentEntry, { type: "service_died" }>;

export interface StartedService {
  service: Service;
  run: string;
  /** The run before this one, if it died. */
  earlier?: string;
}

/** With `waits`, it blocks in the machine for as long as the run lives, at no cost. */
export async function readDeath(
  openShell: OpenShell,
  masker: Masker,
  service: string,
  run: string,
  waits = false,
): Promise<Death> {
  const path = `${ROOT}/run/${run}`;
  const script = `${waits ? `flock --shared ${path}.lock true || exit` : ""}
echo "$(cat ${path}.exit 2>/dev/null)"; tail -c ${LOG_SAMPLE_BYTES} ${path}.log`;
  const answer = (await scriptOutput(openShell, script)).toString();
  const code = Number(/^\d+/.exec(answer)?.[0] ?? Number.NaN);
  const signal = Object.entries(constants.signals).find(([, number]) => number === code - 128)?.[0] ?? null;
  const head = answer.slice(answer.indexOf("\n") + 1);
  const log = describeCommandOutput(
    masker,
    { exitCode: null, head, totalBytes: 0, outputPath: "" },
    Number.POSITIVE_INFINITY,
  );
  const exitCode = signal || Number.isNaN(code) ? null : code;
  return { type: "service_died", service, exitCode, signal, log: log.trimEnd().slice(-LOG_CHARACTERS) };
}

export function describeDeath({ service, exitCode, signal, log }: Death, when: string): string {
  const how = signal ? `was killed by ${signal}` : `ended with exit code ${exitCode ?? "unknown"}`;
  return `The service ${service} ${how}${when}. The end of its log:\n${log || "(empty)"}`;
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
    root: ROOT,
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
    const script = `cd ${ROOT}/run; read -r run <${name}.current; read -r pid <$run.pid
read -r _ _ _ _ group _ </proc/$pid/stat || exit 0
kill -${signal} $pid; flock --wait ${STOP_TIMEOUT_SECONDS} --shared $run.lock true; kill -KILL -- -$group 2>/dev/null; true`;
    return scriptOutput(openShell, script);
  });
  await Promise.all(stops ?? []);
}
