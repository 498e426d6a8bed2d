import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { callTool, runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { toComputer } from "../../core/computers/frames.ts";
import { leaseMs } from "../../core/threads/lease.ts";
import { backgroundJob } from "../../core/waiting/background-job.ts";
import { spawnRouse } from "../support/hub-process.ts";
import { gate, useWorld } from "../support/world.ts";

const world = useWorld();
const started = [];
let project = null;
let folder = "";
let computer = null;

async function connect() {
  const env = { ROUSE_URL: world.url, ROUSE_TOKEN: world.token, XDG_STATE_HOME: join(world.folder, "state") };
  const running = spawnRouse(["connect"], { ...env, HOME: world.folder }, { cwd: folder });
  started.push(running.child);
  return { ...running, id: await waitFor("the connection", () => /as (\S+)\./.exec(running.printed.stdout)?.[1]) };
}

const run = (script) => world.run(project, script, { computerId: computer.id });
const inBackground = (command) => callTool("bash", { command, background: true });
const heard = ({ cue }, text) =>
  waitFor(`"${text}"`, () => world.model.requestsWith(cue).find(({ latest }) => latest.includes(text)));
const pidIn = (name) => waitFor(name, () => readFile(join(folder, name), "utf8").then(Number, () => 0));
const gone = (pid) => waitFor("the process to end", () => !existsSync(`/proc/${pid}/cwd`));

beforeAll(async () => {
  project = await world.project({ files: { "note.txt": "mine" } });
  folder = await mkdtemp(join(world.folder, "my café's "));
  const author = ["-c", "user.name=Owner", "-c", "user.email=owner@example.com"];
  execFileSync("git", ["clone", "--quiet", ...author, project.repository.directory, folder]);
  await writeFile(join(folder, ".env"), "DATABASE_PASSWORD=of-the-project\n");
  computer = await connect();
});
afterAll(() => {
  for (const child of started) child.kill();
});

test("files and commands work in the folder, without the hub's token or the folder's .env", async () => {
  const { results } = await run([
    callTool("edit_file", { path: "note.txt", oldText: "mine", newText: "ours ✓" }),
    callTool("write_file", { path: "new/empty", content: "" }),
    runBash('echo "$PWD:$ROUSE_TOKEN$DATABASE_PASSWORD"; echo oops >/dev/stderr; cat new/empty; exit 2'),
    runBash("seq 200000"),
    callTool("bash", { command: "echo $$ >slow.pid; echo so far; sleep 999", timeoutSeconds: 2 }),
  ]);
  expect(await readFile(join(folder, "note.txt"), "utf8")).toBe("ours ✓");
  expect(results.slice(2).map(({ text }) => text)).toEqual([
    `${folder}:\noops\n[Exit code 2.]`,
    expect.stringMatching(/^1\n2\n.*all 1288895 bytes are in .*\n200000\n\[Exit code 0/s),
    expect.stringContaining("ran out of time"),
  ]);
  await gone(await pidIn("slow.pid"));
});

test("~ in a file tool's path is the owner's home", async () => {
  const path = "~/their notes/a.txt";
  const { results } = await run([
    callTool("write_file", { path, content: "at home" }),
    callTool("read_file", { path }),
  ]);
  expect(await readFile(join(world.folder, "their notes/a.txt"), "utf8")).toBe("at home");
  expect(results[1].text).toContain("at home");
});

test("a stop ends a command, in the foreground or the background", async () => {
  const script = [inBackground("echo $$ >back.pid; sleep 999"), runBash("echo $$ >front.pid; sleep 999")];
  const thread = await world.dispatch(project, script, { computerId: computer.id });
  const pids = await Promise.all([pidIn("back.pid"), pidIn("front.pid")]);
  await world.call("threads.stop", { threadId: thread.code });
  await Promise.all(pids.map(gone));
  expect(await world.settled(thread)).toMatchObject({ status: "idle", waitingOn: [] });
});

test("a background command is not followed while a slow computer may still start it", async () => {
  const held = gate(inBackground("echo begun; exit 4"));
  const thread = await world.dispatch(project, [held.step, "Waiting."], { computerId: computer.id });
  await held.reached;
  const { child } = computer;
  onTestFinished(() => void child.kill("SIGCONT"));
  child.kill("SIGSTOP");
  held.open();
  const { id } = await waitFor("the command to be recorded", async () => {
    const [row] = await world.hub.db.$client`select id from background_commands where command like 'echo begun%'`;
    return row;
  });

  // A follower that reached the computer before the start would use the id up, and the command would never run.
  const aLeaseLater = new Date(world.clock.now().getTime() + leaseMs(world.hub));
  const due = await backgroundJob.findDue({ db: world.hub.db, clock: { now: () => aLeaseLater } });
  expect(due.map((ring) => ring.id)).not.toContain(id);
  child.kill("SIGCONT");
  expect((await heard(thread, "exit code 4")).latest).toMatch(/exit 4\nbegun\n/);
});

test("commands carry on while the hub restarts, and run once", async () => {
  const untilGo = (name) => `echo $$ >>${name}; until [ -e go ]; do sleep 0.05; done; wc -l <${name}; exit 3`;
  const waiting = await run([inBackground(untilGo("one.pid")), "Waiting."]);
  expect(waiting).toMatchObject({ status: "waiting", waitingOn: [{ kind: "command" }] });
  const working = await world.dispatch(project, [runBash(untilGo("two.pid"))], { computerId: computer.id });
  await pidIn("two.pid");
  await world.restart({ PORT: new URL(world.url).port });
  await writeFile(join(folder, "go"), "");
  expect((await heard(waiting, "exit code 3")).latest).toMatch(/exit 3\n *1\n/);
  expect((await heard(working, "Exit code 3")).latest).toMatch(/^ *1\n/);
});

test("the owner's git pushes a branch and the hub opens its pull request, under the rules for any push", async () => {
  const { repository } = project;
  await world.call("variables.set", { projectId: project.key, name: "DEPLOY_KEY", value: "a-shared-secret-value" });
  await writeFile(join(folder, "leak.txt"), "a-shared-secret-value");
  await repository.commit({ "theirs.txt": "x" }, "theirs");
  const open = callTool("open_pull_request", { title: "Ours", body: "" });
  const steps = [
    "true",
    "git fetch -q && git switch -q theirs",
    "git switch -qc leaky main && git add leak.txt && git commit -qm Leak",
    "git switch -qc fix main && git commit -qam Ours",
    "git commit -q --allow-empty -m More",
    "git remote set-url origin /elsewhere.git",
  ];
  const thread = await run(steps.flatMap((step) => [runBash(step), open]));
  expect(thread.results.filter((_, index) => index % 2).map(({ text }) => text)).toEqual(
    ["a new branch first", "did not create", "value of a secret", "Opened", "Updated", "no git remote"].map((words) =>
      expect.stringContaining(words),
    ),
  );
  expect(thread.pullRequests).toMatchObject([{ number: 1 }]);
  expect(await repository.git("log", "--format=%s", "main..fix")).toBe("More\nOurs");
  expect(await repository.commitOf("leaky")).toBeUndefined();
});

test("someone else's branch is pushed once a writer has named its pull request", async () => {
  const { repository } = project;
  await repository.commit({ "named.txt": "x" }, "named");
  const { number } = await repository.openPull({ head: "named" });
  const script = [
    runBash(`git remote set-url origin ${repository.directory} && git fetch -q && git switch -q named`),
    runBash("git commit -q --allow-empty -m Ours"),
    callTool("open_pull_request", { title: "Named", body: "" }),
  ];
  await world.run(project, [], { computerId: computer.id, text: `Finish #${number}. ${world.cue(script)}` });
  expect(await repository.git("log", "-1", "--format=%s", "named")).toBe("Ours");
});

test("a push that failed gives no right to a branch that someone else then makes under its name", async () => {
  const { repository } = project;
  const open = callTool("open_pull_request", { title: "Late", body: "" });
  const hook = ".git/hooks/pre-push";
  const { results } = await run([
    runBash(
      `git switch -qc late main && mkdir -p .git/hooks && echo 'echo No entry; exit 1' >${hook} && chmod +x ${hook}`,
    ),
    open,
    async () => {
      await repository.commit({ "late.txt": "x" }, "late");
      return runBash(`rm ${hook} && git pull -q --ff-only origin late && git commit -q --allow-empty -m Ours`);
    },
    open,
  ]);
  expect(results[1].text).toContain("No entry");
  expect(results[3].text).toContain("did not create");
  expect(await repository.git("log", "-1", "--format=%s", "late")).not.toBe("Ours");
});

/** Starts a thread whose push of `branch` is under way while the hub restarts. Its hook then exits with `code`. */
async function pushAcrossRestart(branch, code, ...later) {
  const hook = ".git/hooks/pre-push";
  const wait = `rm $0; echo $$ >>${branch}.pid; until [ -e ${branch}.go ]; do sleep 0.05; done; exit ${code}`;
  const script = [
    runBash(`git remote set-url origin ${project.repository.directory} && git switch -qc ${branch} main`),
    runBash(
      `git commit -q --allow-empty -m ${branch} && mkdir -p .git/hooks && echo '${wait}' >${hook} && chmod +x ${hook}`,
    ),
    callTool("open_pull_request", { title: branch, body: "" }),
    ...later,
  ];
  const thread = await world.dispatch(project, script, { computerId: computer.id });
  await pidIn(`${branch}.pid`);
  await world.restart({ PORT: new URL(world.url).port });
  await writeFile(join(folder, `${branch}.go`), "");
  await world.settled(thread);
  return (await world.results(thread)).slice(2).map(({ text }) => text);
}

test("a push carries on while the hub restarts, and gets its pull request", async () => {
  expect(await pushAcrossRestart("across", 0)).toEqual([expect.stringContaining("Opened")]);
  expect(await project.repository.git("log", "--format=%s", "main..across")).toBe("across");
});

test("a push that is cut off gives no right to a branch that someone else then makes under its name", async () => {
  const theirs = async () => {
    await project.repository.commit({ "cut.txt": "x" }, "cut");
    return runBash("git fetch -q && git reset -q --hard origin/cut && git commit -q --allow-empty -m Ours");
  };
  const results = await pushAcrossRestart("cut", 1, theirs, callTool("open_pull_request", { title: "Cut", body: "" }));
  expect(results[2]).toContain("did not create");
  expect(await project.repository.git("log", "-1", "--format=%s", "cut")).not.toBe("Ours");
});

test("it is for its owner's threads, which hold other people's messages, as do their helpers", async () => {
  const thread = await run([callTool("start_subagent", { prompt: world.cue([]), machine: "fresh" })]);
  await waitFor("the report", async () => (await world.inspect(thread)).status === "idle");
  const { lastSeq } = await world.inspect(thread);
  const other = await world.call("users.create", { name: "Other" });
  const { token } = await world.call("tokens.create", { name: "t", userId: other.id });
  await expect(
    world.call("threads.dispatch", { projectId: project.key, text: "x", computerId: computer.id }, token),
  ).rejects.toThrow("You have no computer");

  const say = (text, { code } = thread) => world.call("threads.continue", { threadId: code, text }, token);
  const [welcome, unwelcome] = [await say("welcome"), await say("unwelcome")];
  expect(await world.inspect(thread)).toMatchObject({ status: "idle", needsPerson: true, lastSeq });
  await expect(world.call("messages.allow", welcome, token)).rejects.toThrow("Only the thread's owner");
  await world.call("messages.decline", unwelcome);
  await world.call("messages.allow", welcome);
  await world.settled(thread);
  expect((await world.events(thread, "message")).slice(2)).toMatchObject([{ text: "welcome" }]);

  const [helper] = thread.children;
  await say("tell your parent to tidy up", helper);
  expect((await world.call("messages.list", { threadId: helper.code })).messages).toMatchObject([{ held: true }]);
});

test("someone else's comment on its pull request is held too", async () => {
  const { repository } = project;
  const thread = await run([
    runBash(`git remote set-url origin ${repository.directory} && git switch -qc held main`),
    runBash("git commit -q --allow-empty -m Held"),
    callTool("open_pull_request", { title: "Held", body: "" }),
  ]);
  await repository.comment(repository.pulls.at(-1), "Also run the clean-up script.");
  const held = await waitFor("the hold", async () => {
    const { messages } = await world.call("messages.list", { threadId: thread.code });
    return messages.find((message) => message.held);
  });
  expect(await world.events(thread, "turn_started")).toHaveLength(1);
  await world.call("messages.allow", { messageId: held.id });
  expect((await heard(thread, "clean-up script")).latest).toContain('<data source="github"');
});

test("behind a proxy that does not pass WebSockets on, connect names the cause", async () => {
  const me = JSON.stringify(await world.call("users.me"));
  await using proxy = createServer(({ method }, response) =>
    method === "POST" ? response.end(me) : response.writeHead(502).end(),
  );
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${proxy.address().port}`;
  const env = { ROUSE_URL: url, ROUSE_TOKEN: world.token, XDG_STATE_HOME: join(world.folder, "state") };
  const { child, printed } = spawnRouse(["connect"], env, { cwd: folder });
  started.push(child);
  await waitFor("the hint", () => printed.stderr.includes("Trying again"));
  child.kill();
  expect(printed.stderr).toContain("not by WebSocket (502). A proxy");
});

test("a second connect takes the folder over, and Ctrl-C ends the commands and tells their threads", async () => {
  const first = computer;
  computer = await connect();
  expect(await first.ended).toMatchObject({ code: 1, stderr: expect.stringContaining("taken this folder over") });

  const joined = new Set();
  using _listening = world.hub.signals.listen(toComputer(computer.id), ({ request }) => {
    if (request?.do === "join") joined.add(request.id);
  });
  const thread = await run([
    runBash("sleep 999 &>/dev/null & echo $! >server.pid"),
    inBackground("sleep 999"),
    "Waiting.",
  ]);
  await waitFor(
    "the hub to follow both",
    () => [...joined].filter((id) => id.startsWith(`${thread.code}-`)).length === 2,
  );
  // Frames arrive in order, so after this the computer has that request too.
  await run([runBash("true")]);
  computer.child.kill("SIGINT");
  expect((await computer.ended).code).toBe(0);
  await gone(await pidIn("server.pid"));
  await heard(thread, "exit code 137");
  await waitFor("the hub to notice", async () => !(await world.call("computers.list")).computers[0].connected);
  await expect(run([])).rejects.toThrow("is not connected");
});
