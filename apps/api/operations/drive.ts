import { and, eq, sql } from "drizzle-orm";
import { z } from "zod";
import type { User } from "../../../core/access/tables.ts";
import { Refusal } from "../../../core/errors.ts";
import { MAX_INSTRUCTION_CHARACTERS } from "../../../core/instructions/shelf.ts";
import { driveFiles, ORG_DRIVE } from "../../../core/instructions/tables.ts";
import { lockName } from "../../../core/store/lock-name.ts";
import { done, operation } from "../operation.ts";
import { baseOf, requireUnchanged } from "./edit-base.ts";

const MAX_FILES = 500;

const scope = z.enum(["user", "org"]).default("user");
const path = z
  .string()
  .trim()
  .max(300)
  .regex(/^(AGENTS\.md|skills(\/\w[\w. -]*){2,})$/, "must be AGENTS.md, or a file under skills/NAME/");
const file = z.object({ content: z.string() });

function driveOf(user: User, scope: "user" | "org", use: "read" | "write"): string {
  if (scope === "user") return user.id;
  if (use === "write" && user.role !== "admin")
    throw new Refusal("FORBIDDEN", "Only an admin may change the organization's drive.");
  return ORG_DRIVE;
}

const isFile = (drive: string, path: string) => and(eq(driveFiles.drive, drive), eq(driveFiles.path, path));

export const driveOperations = {
  "drive.list": operation("member", "List your own or the organization's instructions and skills")
    .input(z.strictObject({ scope }))
    .output(z.object({ files: z.array(z.object({ path: z.string(), characters: z.number(), savedAt: z.date() })) }))
    .handler(async ({ input, context: { hub, user } }) => ({
      files: await hub.db
        .select({
          path: driveFiles.path,
          characters: sql<number>`length(${driveFiles.content})`,
          savedAt: driveFiles.savedAt,
        })
        .from(driveFiles)
        .where(eq(driveFiles.drive, driveOf(user, input.scope, "read")))
        .orderBy(driveFiles.path),
    })),

  "drive.read": operation("member", "Read a file of instructions or of a skill")
    .input(z.strictObject({ scope, path }))
    .output(file)
    .handler(async ({ input, context: { hub, user } }) => {
      const [found] = await hub.db
        .select()
        .from(driveFiles)
        .where(isFile(driveOf(user, input.scope, "read"), input.path));
      if (!found) throw new Refusal("NOT_FOUND", `The drive has no ${input.path}.`);
      return found;
    }),

  "drive.save": operation(
    "member",
    "Write AGENTS.md, which every thread of yours or of the organization is given, or a skill's file",
  )
    .input(z.strictObject({ scope, path, content: z.string().max(MAX_INSTRUCTION_CHARACTERS), base: baseOf(file) }))
    .output(done)
    .handler(async ({ input, context: { hub, user } }) => {
      const drive = driveOf(user, input.scope, "write");
      const others = and(eq(driveFiles.drive, drive), sql`${driveFiles.path} <> ${input.path}`);
      if ((await hub.db.$count(driveFiles, others)) >= MAX_FILES)
        throw new Refusal("CONFLICT", `A drive holds ${MAX_FILES} files at most.`);
      const saved = { content: hub.masker.mask(input.content), savedAt: hub.clock.now() };
      await hub.db.transaction(async (tx) => {
        await lockName(tx, `drive ${drive} ${input.path}`);
        const [current = { content: "" }] = await tx.select().from(driveFiles).where(isFile(drive, input.path));
        requireUnchanged(input.path, input.base, current, saved);
        await tx
          .insert(driveFiles)
          .values({ drive, path: input.path, ...saved })
          .onConflictDoUpdate({ target: [driveFiles.drive, driveFiles.path], set: saved });
      });
      return {};
    }),

  "drive.delete": operation("member", "Delete a file of instructions or of a skill")
    .input(z.strictObject({ scope, path }))
    .output(done)
    .handler(async ({ input, context: { hub, user } }) => {
      await hub.db.delete(driveFiles).where(isFile(driveOf(user, input.scope, "write"), input.path));
      return {};
    }),
};
