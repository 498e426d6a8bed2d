import { existsSync, readFileSync, rmSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import timers from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { saveCheckpoint } from "../../core/checkpoints/save-checkpoint.ts";
import { DAY_MS, SECOND_MS } from "../../core/clock.ts";
import { sleepIdleMachines } from "../../core/machines/sleep-job.ts";
import { machineIdOf, peek } from "../support/spine.ts";
import { useWorld } from "../support/world.ts";
import { checkpointOf, driverAt, shellThread } from "./hosts-support.ts";

const world = useWorld();

const sql = (...query) => world.hub.db.$client(...query);
const objectPath = ({ object_key }) => join(world.env.ROUSE_DATA, "objects", object_key);

async function abandon(thread) {
  const id = await machineIdOf(world, thread);
  world.clock.advance(15 * DAY_MS);
  await waitFor("the machine to be removed", async () => {
    world.clock.advance(60_000);
    return (await sql`select from machines where id = ${id}`).count === 0;
  });
  expect(await driverAt(world.env.ROUSE_DATA).list()).not.toContain(id);
}

const STATE = `echo BEGIN; git status --porcelain --branch -uall | sed 's/[.][.][.].*//'; git log --branches --format='%H %s'
git stash list; git diff --cached; git diff; stat -c '%a %s %N' -- *.txt link; cksum *.bin; echo END`;
const stateIn = (result) => /BEGIN[\s\S]*END/.exec(result)[0];

test("a machine removed after its long sleep is replaced by one with the same commits and edits", async () => {
  const files = { "a.txt": "a\n", "b.txt": "b\n", "gone.txt": "gone\n", ".gitignore": "build/\n" };
  const project = await world.project({ files });
  const thread = await shellThread(world, project);
  const before = await thread.sh(`set -e
    git switch -qc other; echo other >other.txt; git add .; git commit -qm "On another branch"
    git switch -qc work main; echo pushed >pushed.txt; git add .; git commit -qm Pushed; git push -q origin work
    echo unpushed >unpushed.txt; git add .; git commit -qm Unpushed
    echo stashed >>a.txt; git stash push -qm "put aside"
    echo staged >>a.txt; git add a.txt; echo unstaged >>a.txt; chmod +x b.txt; rm gone.txt; ln -s nowhere link
    head -c 300000 /dev/urandom >noise.bin; echo odd >$'-odd "näme"\\n.txt'; echo private-words >untracked.txt
    mkdir build; echo ignored >build/output; touch ~/outside
    ${STATE}`);
  expect(readFileSync(objectPath(await checkpointOf(world, thread))).includes("branch ")).toBe(false);
  // As after a squashed merge: the unpushed commit's parent is no longer on the remote.
  await project.repository.git("branch", "-D", "work");
  await project.repository.commit({ "later.txt": "later\n" });
  await abandon(thread);

  const after = await thread.sh(`${STATE}; ls build ~/outside 2>&1 | grep -c 'No such'`);
  expect(stateIn(before)).toContain("put aside");
  expect(stateIn(after)).toBe(stateIn(before));
  expect(after).toMatch(/^2$/m);
  expect(after).toMatch(/This is a new machine[\s\S]*your commits and edits are back/);
  expect(after).not.toContain("only what was pushed");
  expect(await thread.sh("cat untracked.txt")).not.toContain("new machine");
});

test("only a change is saved, and takes the last checkpoint's place", async () => {
  const thread = await shellThread(world, await world.project());
  await thread.sh("echo one >file");
  const first = await checkpointOf(world, thread);
  expect(await thread.sh("git status --short; ls .git | grep -c checkpoint")).toMatch(/\?\? file\n0/);
  expect(await checkpointOf(world, thread)).toEqual(first);
  await thread.sh("echo two >file");
  const second = await checkpointOf(world, thread, ({ object_key }) => object_key !== first.object_key);
  await waitFor("the first object to go", () => !existsSync(objectPath(first)));
  expect(existsSync(objectPath(second))).toBe(true);
});

test("a save on a machine that its thread has left leaves no row and no object", async () => {
  const project = await world.project();
  const thread = await shellThread(world, project);
  await thread.sh("echo one >file");
  await checkpointOf(world, thread);
  const id = await machineIdOf(world, thread);
  await sql`with moved as (update threads set machine_id = gen_random_uuid() where machine_id = ${id} returning machine_id)
    update checkpoints set machine_id = (select machine_id from moved) where machine_id = ${id}`;
  const put = vi.spyOn(world.hub.objects, "put");
  onTestFinished(() => put.mockRestore());
  await saveCheckpoint(world.hub, id, { name: project.repository.name });
  expect(await sql`select from checkpoints where machine_id = ${id}`).toHaveLength(0);
  expect(put.mock.calls.map(([key]) => existsSync(objectPath({ object_key: key })))).toEqual([false]);
});

test("a checkout that was only read needs no object, and any kind of work does", async () => {
  const project = await world.project();
  const reader = await shellThread(world, project);
  await reader.sh("git log");
  expect(await checkpointOf(world, reader)).toMatchObject({ fingerprint: "untouched", object_key: null });
  const kinds = ["touch new", "git commit -qm More --allow-empty", "touch a; git stash -uq", "git switch -q --detach"];
  for (const work of kinds) {
    const thread = await shellThread(world, project);
    await thread.sh("true");
    await thread.sh(work);
    const saved = await checkpointOf(world, thread, ({ fingerprint }) => fingerprint !== "untouched");
    expect({ work, ...saved }).toMatchObject({ work, object_key: expect.any(String) });
  }
  await abandon(reader);
  expect(await reader.sh("true")).toMatch(/This is a new machine[\s\S]*none are lost/);
});

test("an empty repository, a conflict, a detached head and a lost object each have their answer", async () => {
  const [empty, conflicted, detached, lost] = await Promise.all(
    [null, undefined, undefined, undefined].map(async (files) => shellThread(world, await world.project({ files }))),
  );
  await Promise.all([
    empty.sh("echo first >file; truncate -s 30M large; git init -q nested"),
    conflicted.sh(`git switch -qc x; echo x >README.md; git commit -qam x
      git switch -qc y main; echo y >README.md; git commit -qam y; git merge x`),
    detached.sh("git switch -q --detach; git commit -q --allow-empty -m Adrift"),
    lost.sh("echo work >file"),
  ]);
  for (const thread of [empty, conflicted, detached]) await checkpointOf(world, thread);
  rmSync(objectPath(await checkpointOf(world, lost)));
  await abandon(lost);
  for (const thread of [empty, conflicted, detached]) await abandon(thread);

  expect(await empty.sh("echo $(ls) $(cat file)")).toContain("file first\n");
  expect(await conflicted.sh("cat README.md")).toContain("<<<<<<< HEAD\ny\n=======\nx");
  expect(await detached.sh("git log -1 --format='%s%d'")).toContain("Adrift (HEAD)");
  expect(await lost.sh("ls")).toContain("is lost, because its checkpoint is missing from the object store");
});

test.each([
  ["the first", undefined, /whatever was not pushed is lost/],
  ["one after only reading", "true", /whatever was not pushed is lost/],
  ["one after work", "touch work", /edits are back.*Anything later is lost/],
])("when a checkpoint fails, %s, the turn finishes with a warning and the loss is told", async (_, earlier, news) => {
  const thread = await shellThread(world, await world.project());
  if (earlier) await thread.sh(earlier).then(() => checkpointOf(world, thread));
  await thread.sh("echo broken >.git/index");
  expect((await world.settled(thread)).status).toBe("idle");
  const warning = await waitFor("the warning", async () => (await world.events(thread, "warning")).at(-1));
  expect(warning.text).toMatch(/was not checkpointed: .*index/);
  await abandon(thread);
  const told = await thread.sh("true");
  expect(told).toContain("This is a new machine");
  expect(told).toMatch(news);
});

test("what is written after the last turn is saved, but a disk that was never restored is not", async () => {
  const project = await world.project();
  const thread = await shellThread(world, project);
  await thread.sh("true");
  await checkpointOf(world, thread);
  await peek(world.hub.machines, await machineIdOf(world, thread), "cd /workspace/repo*; echo written-late >late");
  await abandon(thread);

  const clones = async () => (await world.events(thread, "setup_ended")).length;
  await world.call("threads.continue", { threadId: thread.code, text: "No tool is needed." });
  await waitFor("the new clone", async () => (await clones()) === 2);
  await world.settled(thread);
  await abandon(thread);
  expect(await thread.sh("cat late")).toContain("written-late");
});

test("a hub that is stopping gives a save 5 s, and then puts the machine to sleep without it", async () => {
  const thread = await shellThread(world, await world.project());
  await thread.sh("true");
  const id = await machineIdOf(world, thread);
  const [saving, limit] = [Promise.withResolvers(), Promise.withResolvers()];
  function replaceDelay(replacement) {
    timers.setTimeout = replacement;
    syncBuiltinESMExports();
  }
  const delay = timers.setTimeout;
  onTestFinished(() => replaceDelay(delay));
  replaceDelay((ms, ...rest) => (ms === 5 * SECOND_MS ? limit.promise : delay(ms, ...rest)));
  const machines = {
    openShell: (asked) => new Promise(() => asked === id && saving.resolve()),
    sleep: vi.fn(world.hub.machines.sleep),
  };

  const stopping = sleepIdleMachines({ ...world.hub, machines });
  await saving.promise;
  expect(machines.sleep).not.toHaveBeenCalledWith(id);
  limit.resolve();
  await stopping;
  expect(machines.sleep).toHaveBeenCalledWith(id);
});
