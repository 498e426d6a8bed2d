// Where the bundled commands begin.
import { loadEnvFile } from "./env-file.js";

loadEnvFile(process.argv[2] ?? "");
import("../apps/cli/main.ts");
