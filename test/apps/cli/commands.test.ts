import { execFile, execSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startHub } from "../../../apps/cli/start-hub.ts";
import { callTool, runBash } from "../../../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../../../apps/demo/wait-for.ts";
import { HOST_PATH } from "../../support/host-node.ts";
import { ROUSE, runRouse, spawnRouse } from "../../support/hub-process.ts";
import { gate, useWorld } from "../../support/world.ts";

const world = useWorld({ env: { ROUSE_MAX_TURNS: "1" } });
const client = () => ({ ROUSE_URL: world.url, ROUSE_TOKEN: world.token, ROUSE_DATA: world.env.ROUSE_DATA });
const rouse = (args, options) => runRouse(args, client(), options);
const failed = (cause) => ({ code: 1, stdout: "", stderr: expect.stringMatching(cause) });
beforeAll(() => world.project());

describe("rouse run", () => {
  test("streams a thread, prints the answer once, and keeps a command's escapes off the terminal", async () => {
    const cue = world.cue([runBash(String.raw`cat README.md; printf '\a\r'`), "The answer is here."]);
    const { code, stdout, stderr } = await rouse(["run", cue, "--project", "p1"]);
    expect([code, stderr]).toEqual([0, expect.stringContaining("P1-1")]);
    expect(stdout).toMatch(/bash cat README\.md.*# Test/s);
    expect(stdout.match(/The answer is here\./g)).toHaveLength(1);
    expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);
  });

  test("shows an answer while it is written, with no part of a secret", async () => {
    const stall = Promise.withResolvers();
    const held = gate({ text: `The token is ${world.token}, so far.`, stall: stall.promise });
    const cue = world.cue([held.step]);
    const { printed, ended } = spawnRouse(["run", cue], client());
    await waitFor("the start", () => printed.stdout.includes(cue));
    held.open();
    await waitFor("the live text", () => printed.stdout.includes("so far"));
    stall.resolve();
    expect((await ended).stdout).toContain("The token is [secret], so far.");
  });

  test("prints line separators, and all of a long transcript to a slow reader", async () => {
    const answer = `one\u2028two\n${"a long answer ".repeat(20_000)}The end.`;
    const { stdout, stderr } = await rouse(["run", world.cue([answer])]);
    expect(stdout).toContain("one\u2028two");
    const show = `"$0" "$1" threads show ${/P1-\d+/.exec(stderr)[0]} | { read -r; sleep 1.5; tail -c 20; }`;
    const env = { ...client(), PATH: process.env.PATH };
    const shown = await promisify(execFile)("bash", ["-c", show, process.execPath, ROUSE], { env });
    expect(shown.stdout).toContain("The end.");
  });

  test("fails when the turn does", async () => {
    const result = await rouse(["run", "hello", "--model", "anthropic/no-such-model"]);
    expect(result).toMatchObject({ code: 1, stdout: expect.stringContaining("does not have the model") });
  });

  test("says why it is queued, and ends if it is stopped there", async () => {
    const { key } = await world.project({ repositories: [] });
    const held = gate();
    onTestFinished(held.open);
    await world.dispatch({ key }, [held.step]);
    await held.reached;
    const { printed, ended } = spawnRouse(["run", "second", "--project", key], client());
    await waitFor("the reason", () => printed.stderr.includes("It is queued"));
    await world.call("threads.stop", { threadId: `${key}-2` });
    expect(await ended).toEqual(failed(/stopped before its turn began/));
  });

  test("names an unknown project", async () => {
    expect(await rouse(["run", "hello", "--project", "NOPE"])).toEqual(failed(/no project NOPE/));
  });
});

describe("rouse invoke", () => {
  test("takes its input as an argument, from a file saved on Windows, or from standard input", async () => {
    const path = join(world.folder, "input.json");
    writeFileSync(path, '\ufeff{\r\n"key": "B"\r\n}\r\n');
    const create = (given, options) => rouse(["invoke", "projects.create", "--input", given], options);
    const results = await Promise.all([
      create('{"key":"A"}'),
      create(`@${path}`),
      create("-", { input: '{"key":"C"}' }),
    ]);
    expect(results.map(({ stdout }) => JSON.parse(stdout).key)).toEqual(["A", "B", "C"]);
  });

  test("refuses a file that is not UTF-8, rather than misread it", async () => {
    const path = join(world.folder, "latin1.json");
    writeFileSync(path, '{"key": "D", "name": "Café"}', "latin1");
    expect(await rouse(["invoke", "projects.create", "--input", `@${path}`])).toEqual(failed(/not text in UTF-8/));
  });

  test.each([
    ["saved on Windows", () => `\ufeffROUSE_URL=${world.url}/\r\nROUSE_TOKEN="${world.token}"\r\n`, /"admin"/],
    ["with CR line ends", () => `# Ours\rROUSE_URL=${world.url}\rROUSE_TOKEN=${world.token}\r`, /"admin"/],
    ["that names a folder under ~", () => "ROUSE_DATA=~/kept", /"admin"/],
    ["that names the hub's public address", () => "ROUSE_DATA=kept\nROUSE_URL=https://hub.example/", /"admin"/],
    ["that names another hub", () => "ROUSE_DATA=kept\nROUSE_URL=http://127.0.0.1:1", /goes to its own hub alone/],
    ["in UTF-16", () => Buffer.from("\ufeffPORT=1", "utf16le"), /\.env is not text in UTF-8/],
  ])("reads its settings from a .env %s", async (_, content, expected) => {
    const cwd = mkdtempSync(join(world.folder, "home-"));
    mkdirSync(join(cwd, "kept"));
    const kept = { url: world.url, "public-url": "https://hub.example", token: world.token };
    for (const [name, value] of Object.entries(kept)) writeFileSync(join(cwd, "kept", name), value);
    writeFileSync(join(cwd, ".env"), content());
    const { stdout, stderr } = await runRouse(["invoke", "users.me"], { HOME: cwd, ROUSE_DATA: "" }, { cwd });
    expect(stdout + stderr).toMatch(expected);
  });

  test.each(["invoke users.me", "sign-in", "doctor"])(
    "%s passes over a .env that came with a repository",
    async (command) => {
      const cwd = mkdtempSync(join(world.folder, "clone-"));
      writeFileSync(join(cwd, ".env"), "ROUSE_URL=elsewhere");
      const env = { ...client(), ROUSE_CACHE: world.env.ROUSE_CACHE, ROUSE_URL: "", PORT: new URL(world.url).port };
      const typed = () => runRouse(command.split(" "), env, { cwd });
      const { code, stdout, stderr } = await typed();
      expect([code, stdout + stderr]).toEqual([1, expect.stringContaining("ROUSE_URL")]);
      execSync("git init --quiet && git add .env", { cwd });
      expect((await typed()).code).toBe(0);
    },
  );

  test("passes over a .env in a checkout that git cannot read", async () => {
    const cwd = mkdtempSync(join(world.folder, "broken-"));
    writeFileSync(join(cwd, ".git"), "not a repository");
    writeFileSync(join(cwd, ".env"), "ROUSE_URL=elsewhere");
    const env = { ...client(), ROUSE_URL: "", PORT: new URL(world.url).port };
    expect((await runRouse(["invoke", "users.me"], env, { cwd })).code).toBe(0);
  });

  test("passes over a folder named .env", async () => {
    const cwd = mkdtempSync(join(world.folder, "python-"));
    mkdirSync(join(cwd, ".env"));
    expect((await runRouse(["invoke", "users.me"], client(), { cwd })).code).toBe(0);
  });

  test.each([
    [["no.such"], {}, /no operation no\.such/],
    [["users.me", "--input", '{"password": hunter2}'], {}, /^rouse: The input is not JSON(?!.*hunter2)/],
    [["users.me", "--input", "@/no/such/file"], {}, /\/no\/such\/file/],
    [["users.me"], { ROUSE_TOKEN: "wrong" }, /does not know that token/],
    [["users.me"], { ROUSE_TOKEN: "" }, /Set ROUSE_TOKEN/],
  ])("%j with %j fails with the cause", async (args, env, cause) => {
    expect(await runRouse(["invoke", ...args], { ...client(), ...env })).toEqual(failed(cause));
  });
});

test("the commands that call a hub work on the host's own Node, however old set-up allows it to be", async () => {
  const cwd = mkdtempSync(join(world.folder, "user-"));
  const env = { ...client(), PATH: HOST_PATH, ROUSE_CACHE: world.env.ROUSE_CACHE };
  const typed = async (...args) => (await promisify(execFile)(ROUSE, args, { cwd, env })).stdout;
  const { key } = await world.project();
  const cue = world.cue([callTool("set_timer", { seconds: 600, note: "look again" }), "Later."]);

  expect(await typed("run", cue, "--project", key)).toMatch(/^[\P{Cc}\n]*Later\.\n$/u);
  expect(await typed("threads", "show", `${key}-1`)).toContain("\nWaiting on a timer: look again\n");
  expect(await typed("threads", "follow", `${key}-1`)).toContain("Later.");
  expect(await typed("threads", "--project", key)).toContain(`${key}-1  waiting`);
  expect(await typed("threads", "stop", `${key}-1`)).toBe(`Stopped ${key}-1.\n`);
  expect(await typed("env", "pull", "--project", key)).toContain("Wrote version 0");
  expect(await typed("env", "push")).toContain("Saved version");
  writeFileSync(join(cwd, "values"), "REGION=north\n");
  expect(await typed("env", "import", "values", "--plain")).toBe("Set 1 variable: REGION.\n");
  expect(await typed("env", "list")).toContain("REGION");
  expect(await typed("sign-in")).toContain(world.url);
});

describe("rouse doctor", () => {
  test("finds a working set-up in order", async () => {
    const { code, stdout } = await runRouse(["doctor"], { ...world.env, ...client() });
    for (const name of ["Programs", "Machines", "Model", "slack", "github", "Running hub"]) {
      expect(stdout).toMatch(new RegExp(`^ok +${name}:`, "im"));
    }
    expect(code).toBe(0);
  });

  test("has the running hub try the credentials that this shell lacks", async () => {
    const { code, stdout } = await runRouse(["doctor"], { ...client(), ROUSE_CACHE: world.env.ROUSE_CACHE });
    for (const name of ["Model", "Slack", "GitHub", "Linear"])
      expect(stdout).toMatch(new RegExp(`^ok +${name}: .*by the running hub`, "m"));
    expect(code).toBe(0);
  });

  test("names each setting that is wrong, and prints none of them", async () => {
    const wrong = {
      ANTHROPIC_API_KEY: "wrong-value-1",
      SLACK_BOT_TOKEN: "xoxb-wrong-value-2",
      ROUSE_TOKEN: "wrong-value-3",
    };
    const { code, stdout } = await runRouse(["doctor"], { ...world.env, ...client(), ...wrong });
    for (const name of Object.keys(wrong)) expect(stdout).toMatch(new RegExp(`^FAIL .*${name}`, "m"));
    expect([code, stdout.includes("wrong-value")]).toEqual([1, false]);
  });
});

describe("rouse serve names the setting at fault", () => {
  test.each([
    [() => ({ PORT: "web", ROUSE_SECRET_KEY: "short" }), /PORT.*ROUSE_SECRET_KEY: must be 64 hex digits/s],
    [() => ({ SLACK_SIGNING_SECRET: "" }), /SLACK_SIGNING_SECRET/],
    [() => ({ PORT: new URL(world.url).port }), /cannot listen.*PORT/],
  ])("%#", async (changes, cause) => {
    expect(await runRouse(["serve", "--role", "web"], { ...world.env, ...changes() })).toEqual(failed(cause));
  });
});

test.each([
  ["full", 2 ** 30, false],
  ["not full", 16, true],
])("on a disk that is %s, a hub settles the ballast before it starts its database", async (name, reserve, isKept) => {
  // Too long a path for the stores, so the start goes no further.
  const data = join(world.folder, name.padEnd(100, "-"));
  mkdirSync(data);
  writeFileSync(join(data, "ballast"), "");
  const env = { ...world.env, ROUSE_DATA: data, ROUSE_DISK_RESERVE_MB: String(reserve) };
  await expect(startHub(env)).rejects.toThrow("ROUSE_DATA may be");
  expect(existsSync(join(data, "ballast"))).toBe(isKept);
});
