// The package's `prepare` script: an installed package has no tools to build the app with.
import { buildWebApp } from "./web-build.js";

await buildWebApp();
