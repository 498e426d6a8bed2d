// The package's `prepare` script: an installed package has no tools to build with.
import { buildClient } from "./client-build.mjs";
import { buildWebApp } from "./web-build.mjs";

await Promise.all([buildClient(), buildWebApp()]);
