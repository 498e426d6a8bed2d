// The package's `prepare` script: an installed package has no tools to build with.
import { buildClient } from "./client-build.js";
import { buildWebApp } from "./web-build.js";

await Promise.all([buildClient(), buildWebApp()]);
