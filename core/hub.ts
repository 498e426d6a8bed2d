import type { Logger } from "pino";
import type { Models } from "./agent/models.ts";
import type { Tool } from "./agent/tool.ts";
import type { Clock } from "./clock.ts";
import type { Config, Environment } from "./config.ts";
import type { CodeHost } from "./git/code-host.ts";
import type { Mirrors } from "./git/mirrors.ts";
import type { MachineDriver } from "./machines/driver.ts";
import type { HttpRoute } from "./platform.ts";
import type { Cipher } from "./secrets/cipher.ts";
import type { Masker } from "./secrets/masker.ts";
import type { Database } from "./store/database.ts";
import type { Doorbell } from "./store/doorbell.ts";
import type { ObjectStore } from "./store/object-store.ts";
import type { Signals } from "./store/signals.ts";
import type { FrontEnd } from "./wakes/front-end.ts";

/** Everything that the core's functions work with. One per process, put together by the command. */
export interface Hub {
  config: Config;
  /** The process's variables, over the settings stored from the app. */
  env: Environment;
  /** Where this process listens. */
  url: string;
  /** Where people reach the hub. `browserUrl` is where the one who asks has the app open. */
  appUrl(browserUrl?: string): string;
  clock: Clock;
  log: Logger;
  db: Database;
  /** One connection for storing deliveries, so that an acknowledgement never waits behind other work. */
  intakeDb: Database;
  /** One for numbering threads. Transactions wait for it, so it must never wait for one of them. */
  numberingDb: Database;
  doorbell: Doorbell;
  signals: Signals;
  masker: Masker;
  cipher: Cipher;
  models: Models;
  machines: MachineDriver;
  mirrors: Mirrors;
  objects: ObjectStore;
  codeHost: CodeHost | undefined;
  /** By platform name. */
  frontEnds: Map<string, FrontEnd>;
  /** By path prefix: what platforms serve beside their webhooks. */
  routes: Map<string, HttpRoute>;
  tools: Tool[];
  /** Applies changed stored settings in every process, and resolves when this one has. */
  reconnect(): Promise<void>;
}
