import { defineConfig } from "vitest/config";
import usual from "../../vitest.config.ts";

export default defineConfig({
  test: { ...usual.test, include: ["test/ops/*.slow.ts"], testTimeout: 600_000, hookTimeout: 600_000, maxWorkers: 1 },
});
