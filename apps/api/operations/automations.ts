import { and, eq, isNotNull } from "drizzle-orm";
import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import { requireProject } from "../../../core/projects/find-project.ts";
import { storable } from "../../../core/secrets/storable.ts";
import { only } from "../../../core/store/database.ts";
import { threadMasker } from "../../../core/variables/thread-masker.ts";
import { requireChannelAccess } from "../../../core/watches/channel-access.ts";
import { gitHubEvents } from "../../../core/watches/github-events.ts";
import { countRuns } from "../../../core/watches/run-automation.ts";
import { type Watch, watches } from "../../../core/watches/tables.ts";
import { nextRun, resolveTrigger } from "../../../core/watches/triggers.ts";
import { type Caller, done, operation, projectId } from "../operation.ts";
import { baseOf, requireUnchanged } from "./edit-base.ts";

const MAX_AUTOMATIONS = 200;

const ofProject = (id: string) => and(eq(watches.projectId, id), isNotNull(watches.prompt));

const kind = z.enum(["schedule", "github", "slack", "webhook"]);
const name = z.string().trim().min(1).max(100);
const prompt = z.string().trim().min(1).max(50_000);
const dailyCap = z.int().min(1).max(1000).describe("Runs past this many in a day are skipped");

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

const automation = z.object({
  id: z.string(),
  name: z.string(),
  prompt: z.string(),
  ownerId: z.string(),
  trigger: z.object({
    kind,
    target: z.string().nullable(),
    events: z.array(z.string()).nullable(),
    timeZone: z.string(),
  }),
  standing: z.boolean(),
  threadId: z.string().nullable(),
  enabled: z.boolean(),
  dailyCap: z.number().nullable(),
  runsToday: z.number(),
  nextRunAt: z.date().nullable(),
});

function describe(row: Watch, now: Date): z.input<typeof automation> {
  const { kind, target, events, timeZone } = row;
  return {
    ...row,
    name: row.note,
    prompt: row.prompt ?? "",
    trigger: { kind, target: kind === "webhook" ? null : target, events, timeZone },
    standing: row.isStanding,
    enabled: row.isEnabled,
    runsToday: countRuns(row, now).runsToday,
    nextRunAt: kind === "schedule" && row.isEnabled ? row.dueAt : null,
  };
}

/** It runs as its owner, with their variables, so nobody else may put words in it. An admin may switch it off or delete it. */
async function requireOwn({ hub, user }: Caller, id: string, adminsToo: boolean): Promise<Watch> {
  const [row] = await hub.db
    .select()
    .from(watches)
    .where(and(eq(watches.id, id), isNotNull(watches.prompt)));
  if (!row) throw new Refusal("NOT_FOUND", `There is no automation ${id}.`);
  await requireProject(hub.db, user, row.projectId);
  if (row.ownerId !== user.id && !(adminsToo && user.role === "admin"))
    throw new Refusal("FORBIDDEN", "Only its owner may change an automation.");
  return row;
}

export const automationOperations = {
  "automations.create": operation("member", "Run a prompt on a schedule, or when something happens")
    .input(
      z.strictObject({
        projectId,
        name,
        prompt,
        trigger: z.strictObject({
          kind,
          target: z.string().max(300).optional().describe("A cron line, owner/repo, or a Slack channel's id"),
          events: gitHubEvents,
          timeZone: z.string().refine(isTimeZone, "must be a time zone, such as Europe/Lisbon").default("UTC"),
        }),
        standing: z.boolean().default(false).describe("Wake one thread each time, in place of starting a new one"),
        dailyCap: dailyCap.default(20),
      }),
    )
    .output(automation.extend({ url: z.string().optional().describe("A webhook's address, shown this once") }))
    .handler(async ({ input: { trigger, dailyCap, standing, ...input }, context: { hub, user } }) => {
      const project = await requireProject(hub.db, user, input.projectId);
      if ((await hub.db.$count(watches, ofProject(project.id))) >= MAX_AUTOMATIONS)
        throw new Refusal("CONFLICT", `A project may have ${MAX_AUTOMATIONS} automations at most.`);
      const { kind, target, url } = await resolveTrigger(hub, project, user.id, trigger);
      const createdAt = hub.clock.now();
      const values = {
        ...storable(await threadMasker(hub, hub.db, { projectId: project.id, ownerId: user.id }), {
          note: input.name,
          prompt: input.prompt,
        }),
        projectId: project.id,
        ownerId: user.id,
        kind,
        target,
        events: kind === "github" ? trigger.events : undefined,
        timeZone: trigger.timeZone,
        isStanding: standing,
        dailyCap,
        dueAt: kind === "schedule" ? nextRun(target, trigger.timeZone, createdAt) : null,
        createdAt,
      };
      return { ...describe(only(await hub.db.insert(watches).values(values).returning()), createdAt), url };
    }),

  "automations.list": operation("member", "List a project's automations")
    .input(z.strictObject({ projectId }))
    .output(z.object({ automations: z.array(automation) }))
    .handler(async ({ input, context: { hub, user } }) => {
      const { id } = await requireProject(hub.db, user, input.projectId);
      const rows = await hub.db.select().from(watches).where(ofProject(id)).orderBy(watches.createdAt);
      return { automations: rows.map((row) => describe(row, hub.clock.now())) };
    }),

  "automations.configure": operation("member", "Change an automation, or switch it on or off")
    .input(
      z.strictObject({
        automationId: z.guid(),
        name: name.optional(),
        prompt: prompt.optional(),
        dailyCap: dailyCap.optional(),
        enabled: z.boolean().optional(),
        base: baseOf(automation.pick({ name: true, prompt: true, dailyCap: true, enabled: true })),
      }),
    )
    .output(automation)
    .handler(async ({ input: { automationId: id, base, ...wanted }, context }) => {
      const { hub } = context;
      const { name: note, prompt, dailyCap, enabled: isEnabled } = wanted;
      const before = await requireOwn(context, id, prompt === undefined && note === undefined);
      if (isEnabled && before.kind === "slack") await requireChannelAccess(hub, before.ownerId, before.target);
      const changes = storable(await threadMasker(hub, hub.db, before), { id, note, prompt, dailyCap, isEnabled });
      const now = hub.clock.now();
      return hub.db.transaction(async (tx) => {
        const current = only(await tx.select().from(watches).where(eq(watches.id, id)).for("no key update"));
        requireUnchanged(`The automation ${current.note}`, base, describe(current, now), wanted);
        return describe(only(await tx.update(watches).set(changes).where(eq(watches.id, id)).returning()), now);
      });
    }),

  "automations.delete": operation("member", "Delete an automation; its threads stay")
    .input(z.strictObject({ automationId: z.guid() }))
    .output(done)
    .handler(async ({ input: { automationId }, context }) => {
      await requireOwn(context, automationId, true);
      await context.hub.db.delete(watches).where(eq(watches.id, automationId));
      return {};
    }),
};
