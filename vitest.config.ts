import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Most of a test's time goes on waiting for other processes.
    maxWorkers: 3,
    experimental: { viteModuleRunner: false, nodeLoader: false },
    expect: { requireAssertions: true },
  },
});
