import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createAuth } from "../../../apps/auth/create-auth.ts";
import { readKept } from "../../../apps/cli/data-folder.ts";
import { checkSecretKey } from "../../../apps/cli/services/check-key.ts";
import { resetCredentials } from "../../../apps/cli/services/reset-credentials.ts";
import { packageRoot } from "../../../bin/places.mjs";
import { readStoredSettings, storeSettings } from "../../../core/connections/stored-settings.ts";
import { createCipher } from "../../../core/secrets/cipher.ts";
import { environmentSteps } from "../../support/environment.ts";
import { runRouse, startHubProcess } from "../../support/hub-process.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld();
const { bash } = environmentSteps(world);

function env(args, input = "") {
  const options = {
    cwd: world.folder,
    env: { PATH: process.env.PATH, ROUSE_URL: world.url, ROUSE_TOKEN: world.token },
  };
  return new Promise((resolve) => {
    const done = (error, stdout, stderr) => resolve({ code: error?.code ?? 0, text: stdout + stderr });
    execFile(process.execPath, [join(packageRoot, "apps/cli/main.ts"), "env", ...args], options, done).stdin.end(input);
  });
}

test("a setup is pulled, edited on Windows and pushed; variables are imported and set; a machine gets all of it", async () => {
  const project = await world.project();
  const file = join(world.folder, "rouse-env.yaml");
  expect((await env(["pull"])).text).toBe(`Wrote version 0 of ${project.key} to rouse-env.yaml.\n`);
  const edited = readFileSync(file, "utf8").replace(
    " {}",
    '\n    # mine\n    startup:\n      script: |\n        echo "$A|$B|$C" >~/saw\n',
  );
  writeFileSync(file, `\uFEFF${edited.replaceAll("\n", "\r\n")}`);
  expect(await env(["pull"])).toMatchObject({ code: 1, text: expect.stringContaining("not pushed") });
  expect((await env(["push"])).text).toBe(`Saved version 1 of ${project.key}.\n`);
  expect(readFileSync(file, "utf8")).toMatch(/baseVersion: 1.*# mine/s);
  expect(await env(["push", "-"], edited)).toMatchObject({
    code: 1,
    text: expect.stringContaining("at version 1, not 0"),
  });
  expect((await env(["pull"])).code).toBe(0);
  expect((await env(["history"])).text).toMatch(/^Version 1, .* by Admin\n@@/);

  const dotEnv = '\uFEFFexport A="é 1"\r\nUID=1000\r\nB=two#2 # note\r\nD=\r\n';
  writeFileSync(join(world.folder, ".env"), dotEnv, "utf16le");
  expect(await env(["import"])).toMatchObject({ code: 1, text: expect.stringContaining("not text in UTF-8") });
  writeFileSync(join(world.folder, ".env"), dotEnv);
  expect((await env(["import", "--plain"])).text).toBe(
    "Set 3 variables: A, B, D.\nLine 2 was left out: UID belongs to the machine's shell.\n",
  );
  await env(["set", "C", "--setup-only", "--scope", "personal"], "hunter2hunter2\n");
  expect((await env(["list"])).text).toBe(
    "A  shared, plain\nB  shared, plain\nC  personal, setup only\nD  shared, empty, plain\n",
  );
  expect((await bash(project, "cat ~/saw")).output).toBe("é 1|two#2|[secret]");
  expect((await env(["unset", "D"])).code).toBe(0);
});

test("with several projects, commands keep to the one that was pulled, and a push to another is a copy", async () => {
  const [pulled, other] = [await world.project(), await world.project()];
  const file = join(world.folder, "rouse-env.yaml");
  await env(["pull", "--project", pulled.key]);
  const short = pulled.repository.name.split("/")[1];
  writeFileSync(file, `projectId: ${pulled.key}\rrepositories:\r  ${short}:\r    commands: { test: make }\r`);
  await env(["push"]);
  expect((await env(["restore", "1"])).text).toBe(`Saved version 1 of ${pulled.key} again, as version 2.\n`);
  expect((await env(["pull"])).text).toBe(`Wrote version 2 of ${pulled.key} to rouse-env.yaml.\n`);

  const size = `projectId: ${pulled.key}\nbaseVersion: 2\nmachineSize: small\n`;
  writeFileSync(file, size);
  expect((await env(["push", "--project", other.key])).text).toBe(`Saved version 1 of ${other.key}.\n`);
  expect(readFileSync(file, "utf8")).toBe(size);
});

test("a no-break space in a setup is pointed out, whether or not the file can be read", async () => {
  const { key, repository } = await world.project();
  const push = (line) => env(["push", "-"], `projectId: ${key}\nrepositories:\n  ${repository.name}:\n    ${line}\n`);
  const text = expect.stringContaining("Line 4 has a no-break space");
  expect(await push("commands: { test: npm\u00a0test }")).toEqual({ code: 0, text });
  expect(await push("commands:\u00a0{ test: make }")).toEqual({ code: 1, text });
});

test("a process whose key does not open the stored secrets says so as it starts", async () => {
  await env(["set", "SEALED", "--project", (await world.project()).key], "hunter2hunter2\n");
  await expect(checkSecretKey(world.hub)).resolves.toBeUndefined();
  const stranger = await startHubProcess({ ...world.env, ROUSE_SECRET_KEY: "ab".repeat(32) }, "web");
  expect((await stranger.stop()).stderr).toContain("ROUSE_SECRET_KEY is not the key");
});

test("a hub whose key is lost names the way on, which keeps what the new key opens and lets people sign in", async () => {
  const newKey = { ROUSE_SECRET_KEY: "cd".repeat(32) };
  await createAuth(world.hub, world.url);
  await storeSettings(world.hub, { SLACK_CLIENT_ID: "lost" });
  await storeSettings({ ...world.hub, cipher: createCipher(newKey.ROUSE_SECRET_KEY) }, { GITHUB_CLIENT_ID: "kept" });
  await world.hub.db.$client`
    insert into checkpoints (machine_id, repository, sealed_key) values (gen_random_uuid(), 'a/lost', ${world.hub.cipher.encrypt("key")})`;
  const reset = () => resetCredentials({ ...world.env, ...newKey });
  await expect(reset()).rejects.toThrow("A hub is using this database");
  await expect(world.restart(newKey)).rejects.toThrow(/another secret key.*rouse reset-credentials/);

  const [, copy] = /is in (.*)/.exec(await reset());
  const restoring = {
    ...world.env,
    ROUSE_DATA: join(world.folder, "found"),
    ROUSE_SECRET_KEY: readKept(world.env.ROUSE_DATA, "secret-key"),
  };
  expect(await runRouse(["restore", copy], restoring)).toMatchObject({ code: 0 });
  await world.start(newKey);
  expect(await readStoredSettings(world.hub)).toEqual({ GITHUB_CLIENT_ID: "kept" });
  expect(await world.hub.db.$client`select from checkpoints where sealed_key is not null`).toHaveLength(0);
  await expect(createAuth(world.hub, world.url)).resolves.toBeDefined();
});
