import { styleText } from "node:util";
import { dataDirectory } from "../../../bin/places.mjs";
import { readConfig } from "../../../core/config.ts";
import { describeError } from "../../../core/errors.ts";
import { chooseDriver } from "../../../core/machines/choose-driver.ts";
import { environmentSecrets } from "../../../core/secrets/environment-secrets.ts";
import { Masker } from "../../../core/secrets/masker.ts";
import { createDataFolder } from "../data-folder.ts";
import type { Check } from "./doctor-check.ts";
import { connectionChecks } from "./doctor-connections.ts";
import { hostChecks } from "./doctor-host.ts";

async function report([name, run]: Check): Promise<string> {
  try {
    const found = await run();
    return found ? `${styleText("green", "ok  ")} ${name}: ${found}` : `${styleText("dim", "off ")} ${name}`;
  } catch (error) {
    process.exitCode = 1;
    return `${styleText("red", "FAIL")} ${name}: ${describeError(error)}`;
  }
}

export async function doctor(): Promise<void> {
  const { env } = process;
  const config = readConfig(env);
  const masker = new Masker().including(environmentSecrets(env));
  const driver = await chooseDriver(config, env);
  createDataFolder(dataDirectory(env));
  const lines = [...hostChecks(config, driver), ...connectionChecks(config)].map(report);
  for (const line of lines) console.log(masker.mask(await line));
}
