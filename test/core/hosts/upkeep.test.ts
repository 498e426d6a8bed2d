import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test, vi } from "vitest";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../../core/clock.ts";
import { measureRunningMachines } from "../../../core/hosts/disk-use.ts";
import { startHeartbeat } from "../../../core/hosts/heartbeat.ts";
import { hosts } from "../../../core/hosts/tables.ts";
import { removalJob } from "../../../core/machines/removal-job.ts";
import { startMachine } from "../../../core/machines/running-machine.ts";
import { scriptOutput } from "../../../core/machines/shell.ts";
import { sleepIdleMachines } from "../../../core/machines/sleep-job.ts";
import { SWEEP_LIMIT } from "../../../core/store/jobs.ts";
import { startSweeps } from "../../../core/store/sweeps.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld();

test("a machine that a shell wakes again is known to be awake, so it goes back to sleep", async () => {
  const spec = { id: randomUUID(), cpus: 1, memoryBytes: 2 ** 29 };
  const use = { spec, fence: { holder: "test", number: 1 }, variables: {}, gateway: () => {} };
  const { openShell } = await startMachine(world.hub, use);
  await sleepIdleMachines(world.hub);
  expect(String(await scriptOutput(openShell, "echo woken"))).toBe("woken\n");
  await sleepIdleMachines(world.hub);
  await expect(world.hub.machines.openShell(spec.id)).rejects.toThrow();
});

test("a machine's disk is measured while it runs, and not while it sleeps", async () => {
  const spec = { id: randomUUID(), cpus: 1, memoryBytes: 2 ** 29 };
  const measured = async () => (await measureRunningMachines(world.env.ROUSE_DATA)).map(({ id }) => id);
  await startMachine(world.hub, { spec, fence: { holder: "test", number: 1 }, variables: {}, gateway: () => {} });
  expect(await measured()).toContain(spec.id);
  await sleepIdleMachines(world.hub);
  expect(await measured()).not.toContain(spec.id);
});

test("a lost host's expired machines do not keep this host's from being removed", async () => {
  const sql = world.hub.db.$client;
  const add = (count, hostId) => sql`
    with added as (
      insert into machines (id, is_awake, used_at) select gen_random_uuid(), false, '2001-01-01' from generate_series(1, ${count}::int)
      returning id
    )
    insert into placements select id, ${hostId} from added returning machine_id`;
  await add(SWEEP_LIMIT, "lost");
  const [{ machine_id: id }] = await add(1, "living");
  expect(await removalJob("living").findDue(world.hub)).toEqual([{ id, version: 0 }]);
});

test.each([
  ["has just reported", 2, 1],
  ["is about to be lost", 7, 4],
  ["was lost long ago", 60, 1],
])("when another host %s (%i s), a resting worker sweeps %i times in 4 s", async (_, silentSeconds, expected) => {
  // At a time of its own, when every host but these two has long been silent.
  const now = new Date(Date.now() + silentSeconds * DAY_MS);
  const hub = { ...world.hub, clock: { now: () => now } };
  const seenAt = new Date(now.getTime() - silentSeconds * SECOND_MS);
  await hub.db.insert(hosts).values({ id: randomUUID(), name: "other", seenAt, steadySince: seenAt });
  const shutdown = new AbortController();
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "performance"] });
  onTestFinished(() => {
    shutdown.abort();
    vi.useRealTimers();
  });
  const findDue = vi.fn(async () => []);
  startSweeps(hub, [{ findDue }], shutdown.signal);
  await vi.advanceTimersByTimeAsync(MINUTE_MS);

  clearInterval(await startHeartbeat(hub, "judge"));
  findDue.mockClear();
  await vi.advanceTimersByTimeAsync(4 * SECOND_MS);
  expect(findDue).toHaveBeenCalledTimes(expected);
});
