// Where the bundled commands begin.
import { loadEnvFile } from "./env-file.mjs";

loadEnvFile(process.argv[2] ?? "");
import("../apps/cli/main.ts");
