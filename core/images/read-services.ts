import { z } from "zod";
import { scriptInput } from "../environments/setup.ts";
import { Refusal } from "../errors.ts";
import { KNOWN_SERVICES, SERVICE_KINDS, type ServiceKind } from "../services/known-services.ts";
import { PACKAGE_NAME, readPackageName } from "./package-names.ts";
import type { ConfiguredService } from "./tables.ts";

export const packageInput = z
  .string()
  .trim()
  .toLowerCase()
  .regex(PACKAGE_NAME, "must be a name such as go, nodejs_24 or python@3.12");

export const serviceInput = z.strictObject({
  name: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^[a-z][a-z0-9_-]{0,39}$/, "must be one word"),
  package: packageInput.optional(),
  command: scriptInput
    .optional()
    .describe(`For any but ${SERVICE_KINDS.join(", ")}. It stays in the foreground, and gets $PORT and $DATA`),
  port: z.int().min(1).max(65_535).optional(),
});

function kindOf(name: string | undefined): ServiceKind | undefined {
  const readings = name ? readPackageName(name) : [];
  return SERVICE_KINDS.find((kind) => readings.some((reading) => reading.name === KNOWN_SERVICES[kind].package));
}

function readService(given: z.infer<typeof serviceInput>): ConfiguredService {
  const { name, command, port } = given;
  const kind = command ? undefined : kindOf(given.package ?? name);
  if (kind) return { name, kind, package: given.package ?? name, port: port ?? KNOWN_SERVICES[kind].port };
  if (command && port) return { ...given, port };
  throw new Refusal(
    "BAD_REQUEST",
    `The service ${name} needs a command and a port. Those known by name are ${SERVICE_KINDS.join(", ")}.`,
  );
}

export function readServices(given: z.infer<typeof serviceInput>[]): ConfiguredService[] {
  const services = given.map(readService);
  for (const field of ["name", "port"] as const) {
    const twice = services.find(
      (service, index) => services.findIndex((other) => other[field] === service[field]) < index,
    );
    if (twice)
      throw new Refusal("BAD_REQUEST", `Two services have the ${field} ${twice[field]}. Give ${twice.name} another.`);
  }
  return services;
}
