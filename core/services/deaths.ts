import { constants } from "node:os";
import type { EnvironmentEntry } from "../environments/entries.ts";
import { outputEnd } from "../machines/command-output.ts";
import { type OpenShell, scriptOutput } from "../machines/shell.ts";
import type { Masker } from "../secrets/masker.ts";
import { SERVICES_PATH } from "./known-services.ts";

/** Far more is fetched than shown, so that no cut falls inside a secret. */
const LOG_SAMPLE_BYTES = 128 * 1024;
const LOG_CHARACTERS = 2000;

export type Death = Extract<EnvironmentEntry, { type: "service_died" }>;

/** With `waits`, it blocks in the machine for as long as the run lives, at no cost. */
export async function readDeath(
  openShell: OpenShell,
  masker: Masker,
  service: string,
  run: string,
  waits = false,
): Promise<Death> {
  const path = `${SERVICES_PATH}/run/${run}`;
  const script = `${waits ? `flock --shared ${path}.lock true || exit` : ""}
echo "$(cat ${path}.exit 2>/dev/null)"; tail -c ${LOG_SAMPLE_BYTES} ${path}.log`;
  const answer = (await scriptOutput(openShell, script)).toString();
  const code = Number(/^\d+/.exec(answer)?.[0] ?? Number.NaN);
  const signal = Object.entries(constants.signals).find(([, number]) => number === code - 128)?.[0] ?? null;
  const head = answer.slice(answer.indexOf("\n") + 1);
  const log = outputEnd(masker, { exitCode: null, head, totalBytes: 0, outputPath: "" }, LOG_CHARACTERS);
  const exitCode = signal || Number.isNaN(code) ? null : code;
  return { type: "service_died", service, exitCode, signal, log };
}

export function describeDeath({ service, exitCode, signal, log }: Death, when: string): string {
  const how = signal ? `was killed by ${signal}` : `ended with exit code ${exitCode ?? "unknown"}`;
  return `The service ${service} ${how}${when}. The end of its log:\n${log || "(empty)"}`;
}
