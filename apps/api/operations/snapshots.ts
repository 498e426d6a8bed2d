import { desc, eq } from "drizzle-orm";
import { z } from "zod";
import { machineSize } from "../../../core/environments/setup.ts";
import { sizesToBuild } from "../../../core/environments/sizes.ts";
import { findSetup } from "../../../core/environments/versions.ts";
import { Refusal } from "../../../core/errors.ts";
import { requireProject } from "../../../core/projects/find-project.ts";
import { configureSnapshots, findSnapshotSettings } from "../../../core/snapshots/configure-snapshots.ts";
import { queueBuilds } from "../../../core/snapshots/queue-builds.ts";
import { type SnapshotBuild, snapshotBuilds } from "../../../core/snapshots/tables.ts";
import { operation, projectId } from "../operation.ts";
import { baseOf, requireUnchanged } from "./edit-base.ts";
import { buildFields, endOf, logCharacters } from "./environment-builds.ts";

const LISTED_BUILDS = 10;

const settings = z.object({ enabled: z.boolean(), repositories: z.array(z.string()), smallerSizes: z.boolean() });
const outline = z.object({ ...buildFields, size: machineSize, test: z.boolean() });
const snapshot = outline.extend({
  repositories: z.array(z.object({ name: z.string(), commit: z.string().nullable() })),
  setupVersion: z.number().nullable(),
  timings: z.object({ setupMs: z.number(), scanMs: z.number(), captureMs: z.number() }).partial(),
});

const describe = (build: SnapshotBuild) => ({
  ...build,
  test: build.isTest,
  repositories: build.input?.repositories ?? [],
  setupVersion: build.input?.setupVersion ?? null,
});

export const snapshotOperations = {
  "snapshots.configure": operation("member", "Switch a project's snapshots on or off, and choose what they hold")
    .input(
      z.strictObject({
        projectId,
        enabled: z.boolean(),
        repositories: z
          .array(z.string().max(201))
          .max(50)
          .optional()
          .describe("At first, all that the project then has"),
        smallerSizes: z.boolean().optional().describe("Also build for each smaller disk size"),
        base: baseOf(settings),
      }),
    )
    .output(settings)
    .handler(async ({ input: { projectId, base, ...choices }, context: { hub, user } }) => {
      const project = await requireProject(hub.db, user, projectId);
      await configureSnapshots(hub, project, choices, (current) =>
        requireUnchanged("The snapshot setup", base, current, choices),
      );
      return findSnapshotSettings(hub.db, project);
    }),

  "snapshots.build": operation("member", "Start a snapshot build now")
    .input(
      z.strictObject({
        projectId,
        test: z.boolean().default(false).describe("Runs every script on a new machine, and activates nothing"),
      }),
    )
    .output(z.object({ buildIds: z.array(z.string()) }))
    .handler(async ({ input: { projectId, test }, context: { hub, user } }) => {
      const project = await requireProject(hub.db, user, projectId);
      const [{ enabled, smallerSizes }, { setup }] = await Promise.all([
        findSnapshotSettings(hub.db, project),
        findSetup(hub.db, project.id),
      ]);
      if (!enabled && !test)
        throw new Refusal("CONFLICT", "Snapshots are off. Enable them first, or ask for a test build.");
      return {
        buildIds: await queueBuilds(hub, project.id, sizesToBuild(setup.machineSize, smallerSizes && !test), test),
      };
    }),

  "snapshots.inspect": operation("member", "Show a project's current snapshot, and its latest build with the log")
    .input(
      z.strictObject({
        projectId,
        buildId: z.guid().optional().describe("Shown in place of the latest"),
        logCharacters,
      }),
    )
    .output(
      settings.extend({
        current: snapshot.nullable(),
        otherTiers: z.array(snapshot),
        latestBuild: snapshot.extend({ log: z.string() }).nullable(),
        builds: z.array(outline.omit({ error: true })),
      }),
    )
    .handler(async ({ input: { projectId, buildId, logCharacters }, context: { hub, user } }) => {
      const project = await requireProject(hub.db, user, projectId);
      const [chosen, { setup }, rows] = await Promise.all([
        findSnapshotSettings(hub.db, project),
        findSetup(hub.db, project.id),
        hub.db
          .select()
          .from(snapshotBuilds)
          .where(eq(snapshotBuilds.projectId, project.id))
          .orderBy(desc(snapshotBuilds.position)),
      ]);
      const builds = rows.map(describe);
      const shown = builds.find(({ id }) => !buildId || id === buildId);
      if (buildId && !shown) throw new Refusal("NOT_FOUND", `${project.key} has no snapshot build ${buildId}.`);
      const active = builds.filter(({ layer }) => layer);
      const current = active.find(({ size }) => size === setup.machineSize) ?? active[0] ?? null;
      return {
        ...chosen,
        current,
        otherTiers: active.filter((build) => build !== current),
        latestBuild: shown ? { ...shown, log: endOf(shown.log, logCharacters) } : null,
        builds: builds.slice(0, LISTED_BUILDS),
      };
    }),
};
