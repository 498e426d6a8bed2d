import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runProgram } from "../../core/run-program.ts";
import { ENGINE } from "./engine.ts";

const deploy = (name) => join(import.meta.dirname, "../../deploy", name);

describe.runIf(ENGINE === "docker")("deploy/", () => {
  const config = (env, flag = "--services") =>
    runProgram(["docker-compose", "--env-file=/dev/null", "--file", deploy("compose.yaml"), "config", flag], {
      env: { PATH: process.env.PATH, ...env },
    });

  test("Compose accepts its file, and asks for the database's password", async () => {
    expect((await config({ POSTGRES_PASSWORD: "word" })).trim().split("\n").sort()).toEqual([
      "hub",
      "postgres",
      "redis",
    ]);
    await expect(config({})).rejects.toThrow(/POSTGRES_PASSWORD/);
  });

  test("the hub listens on the port that is published, so that its links work", async () => {
    const { services } = JSON.parse(await config({ POSTGRES_PASSWORD: "word", PORT: "8080" }, "--format=json"));
    expect(services.hub).toMatchObject({ environment: { PORT: "8080" }, ports: [{ target: 8080, published: "8080" }] });
  });

  test("systemd has nothing to say about its unit", async () => {
    expect(await runProgram(["sh", "-c", 'systemd-analyze verify "$0" 2>&1', deploy("rouse.service")])).toBe("");
  });
});
