import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Part of a test's time goes on waiting for other processes.
    maxWorkers: availableParallelism() + 1,
    // Loading and warming up the hub's code takes longer than most files' tests do.
    isolate: false,
    experimental: { viteModuleRunner: false, nodeLoader: false },
    expect: { requireAssertions: true },
  },
});
