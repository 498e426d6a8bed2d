import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "../../bin/places.mjs";

test("a short run through every fault breaks no promise", () => {
  const args = [join(packageRoot, "chaos/run.ts"), "--deliveries=500"];
  const { stdout, stderr, status } = spawnSync(process.execPath, args, { encoding: "utf8" });
  expect(stdout + stderr).toContain("Every promise held.");
  expect(status).toBe(0);
});
