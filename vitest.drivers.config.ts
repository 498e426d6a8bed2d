import { defineConfig } from "vitest/config";
import usual from "./vitest.config.ts";

// Run by test/drivers/run.sh, beside one engine.
export default defineConfig({
  test: {
    ...usual.test,
    include: ["test/drivers/*.drivers.ts"],
    testTimeout: 600_000,
    hookTimeout: 600_000,
    // One file takes the network's uplink away.
    maxWorkers: 1,
  },
});
