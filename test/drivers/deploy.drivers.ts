import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runProgram } from "../../core/run-program.ts";
import { ENGINE } from "./engine.ts";

const deploy = (name) => join(import.meta.dirname, "../../deploy", name);

describe.runIf(ENGINE === "docker")("deploy/", () => {
  test("Compose accepts its file, and asks for the database's password", async () => {
    const config = (env) =>
      runProgram(["docker-compose", "--env-file=/dev/null", "--file", deploy("compose.yaml"), "config", "--services"], {
        env: { PATH: process.env.PATH, ...env },
      });
    expect((await config({ POSTGRES_PASSWORD: "word" })).trim().split("\n").sort()).toEqual([
      "hub",
      "postgres",
      "redis",
    ]);
    await expect(config({})).rejects.toThrow(/POSTGRES_PASSWORD/);
  });

  test("systemd has nothing to say about its unit", async () => {
    expect(await runProgram(["sh", "-c", 'systemd-analyze verify "$0" 2>&1', deploy("rouse.service")])).toBe("");
  });
});
