import { randomBytes } from "node:crypto";
import { and, eq, ne } from "drizzle-orm";
import { dataDirectory, placesOf } from "../../../bin/places.mjs";
import { MINUTE_MS } from "../../../core/clock.ts";
import { refreshBaseImage, removeUnusedBaseImages } from "../../../core/hosts/base-images.ts";
import { guardDisk } from "../../../core/hosts/disk-guard.ts";
import { startHeartbeat } from "../../../core/hosts/heartbeat.ts";
import { besideItsMachine, forOwnMachines, machineOfCommand } from "../../../core/hosts/machine-jobs.ts";
import { hostQueue } from "../../../core/hosts/placement.ts";
import { repeat } from "../../../core/hosts/repeat.ts";
import { removeCollectedLayers, sharingLayers } from "../../../core/hosts/shared-layers.ts";
import { hosts, placements } from "../../../core/hosts/tables.ts";
import { routeTurns } from "../../../core/hosts/turn-routing.ts";
import type { Hub } from "../../../core/hub.ts";
import { watchDisks } from "../../../core/machines/containers/disk-watch.ts";
import type { DriverName } from "../../../core/machines/containers/settings.ts";
import type { MachineDriver } from "../../../core/machines/driver.ts";
import { REMOVAL_QUEUE, removalJob } from "../../../core/machines/removal-job.ts";
import { sleepJob } from "../../../core/machines/sleep-job.ts";
import { measured } from "../../../core/metrics/metrics.ts";
import { retentionJob } from "../../../core/retention/retention-job.ts";
import type { Job } from "../../../core/store/jobs.ts";
import { TURNS_QUEUE } from "../../../core/threads/lease.ts";
import { BACKGROUND_QUEUE } from "../../../core/waiting/start-in-background.ts";
import { deleteExpiredSessions } from "../../auth/delete-expired-sessions.ts";
import { keepSecret } from "../data-folder.ts";

const UPKEEP_EVERY_MS = 10 * MINUTE_MS;

export interface Fleet {
  /** The jobs as this worker is to run them. */
  jobs: Job[];
  isOnlyHost(): Promise<boolean>;
}

/** The jobs that must run where a machine's disk is. Any worker may run the others. */
function route(job: Job, hostId: string): Job[] {
  switch (job.queue) {
    case TURNS_QUEUE:
      return routeTurns(job, hostId);
    case BACKGROUND_QUEUE:
      return besideItsMachine(job, hostId, machineOfCommand);
    case sleepJob.queue:
      return [forOwnMachines(job, hostId)];
    case REMOVAL_QUEUE:
      return [{ ...job, queue: hostQueue(job.queue, hostId) }];
    default:
      return [job];
  }
}

/** Keeps the driver's `baseImage` a getter, which spreading would not. */
const extend = (driver: MachineDriver, changes: Partial<MachineDriver>): MachineDriver =>
  Object.assign(Object.create(driver), changes);

function recordingPlacements(hub: Hub, driver: MachineDriver, hostId: string): Partial<MachineDriver> {
  const forget = (id: string) =>
    hub.db.delete(placements).where(and(eq(placements.machineId, id), eq(placements.hostId, hostId)));
  return {
    async start(spec) {
      const placing = hub.db.insert(placements).values({ machineId: spec.id, hostId }).onConflictDoNothing();
      await Promise.all([placing, driver.start(spec)]);
    },
    async remove(id) {
      await driver.remove(id);
      await forget(id);
    },
  };
}

function lookAfterLocalMachines(hub: Hub, resources: AsyncDisposableStack): void {
  const places = placesOf(hub.env);
  const upkeep = (complaint: string, work: () => Promise<void>) =>
    resources.use(repeat(hub, UPKEEP_EVERY_MS, complaint, work));
  const { start } = resources.use(guardDisk(hub, hub.machines, places.dataDirectory));
  hub.machines = extend(hub.machines, { start });
  upkeep("The base image could not be refreshed", () => refreshBaseImage(hub.config, places));
  upkeep("Old base images could not be removed", () => removeUnusedBaseImages(places));
  if (!hub.config.ROUSE_OBJECT_STORE) return;
  hub.machines = extend(hub.machines, sharingLayers(hub.machines, hub.objects, places.dataDirectory));
  upkeep("Old layers could not be removed", () => removeCollectedLayers(hub, places.dataDirectory));
}

/** Makes this worker part of a host, which is its data folder. In a cluster every worker reaches every machine. */
export async function joinFleet(
  hub: Hub,
  driverName: DriverName,
  jobs: Job[],
  resources: AsyncDisposableStack,
): Promise<Fleet> {
  const hostId =
    driverName === "kubernetes"
      ? "cluster"
      : keepSecret(dataDirectory(hub.env), "host-id", () => randomBytes(8).toString("hex"));
  resources.use(await startHeartbeat(hub, hostId));
  if (driverName === "local") lookAfterLocalMachines(hub, resources);
  else {
    const { start, openShell } = resources.use(watchDisks(hub, hub.machines));
    hub.machines = extend(hub.machines, { start, openShell });
  }
  hub.machines = extend(hub.machines, recordingPlacements(hub, hub.machines, hostId));

  const isOnlyHost = async () => (await hub.db.$count(hosts, ne(hosts.id, hostId))) === 0;
  if (!hub.config.ROUSE_OBJECT_STORE && !(await isOnlyHost()))
    hub.log.warn("Other hosts use this database. Set ROUSE_OBJECT_STORE, or they cannot share files and checkpoints");
  const upkeep = [removalJob(hostId), retentionJob(hostId, deleteExpiredSessions)];
  return { jobs: [...jobs, ...upkeep].flatMap((job) => route(measured(job), hostId)), isOnlyHost };
}
