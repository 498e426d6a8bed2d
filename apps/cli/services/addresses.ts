import type { Config } from "../../../core/config.ts";
import type { DatabaseAddress } from "../../../core/store/database.ts";
import { postgresFolder } from "./private-postgres.ts";

export const databaseAddress = (config: Config, dataDirectory: string): DatabaseAddress =>
  config.DATABASE_URL ?? { socketDirectory: postgresFolder(dataDirectory) };
