import { and, eq, sql } from "drizzle-orm";
import { z } from "zod";
import type { User } from "../../../core/access/tables.ts";
import { Refusal } from "../../../core/errors.ts";
import { MAX_INSTRUCTION_CHARACTERS } from "../../../core/instructions/shelf.ts";
import { driveFiles, ORG_DRIVE } from "../../../core/instructions/tables.ts";
import { done, operation } from "../operation.ts";

const MAX_FILES = 500;

const scope = z.enum(["user", "org"]).default("user");
const path = z
  .string()
  .trim()
  .max(300)
  .regex(/^(AGENTS\.md|skills(\/\w[\w. -]*){2,})$/, "must be AGENTS.md, or a file under skills/NAME/");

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
    .output(z.object({ content: z.string() }))
    .handler(async ({ input, context: { hub, user } }) => {
      const [file] = await hub.db
        .select()
        .from(driveFiles)
        .where(isFile(driveOf(user, input.scope, "read"), input.path));
      if (!file) throw new Refusal("NOT_FOUND", `The drive has no ${input.path}.`);
      return file;
    }),

  "drive.save": operation(
    "member",
    "Write AGENTS.md, which every thread of yours or of the organization is given, or a skill's file",
  )
    .input(z.strictObject({ scope, path, content: z.string().max(MAX_INSTRUCTION_CHARACTERS) }))
    .output(done)
    .handler(async ({ input, context: { hub, user } }) => {
      const drive = driveOf(user, input.scope, "write");
      const others = and(eq(driveFiles.drive, drive), sql`${driveFiles.path} <> ${input.path}`);
      if ((await hub.db.$count(driveFiles, others)) >= MAX_FILES)
        throw new Refusal("CONFLICT", `A drive holds ${MAX_FILES} files at most.`);
      const saved = { content: hub.masker.mask(input.content), savedAt: hub.clock.now() };
      await hub.db
        .insert(driveFiles)
        .values({ drive, path: input.path, ...saved })
        .onConflictDoUpdate({ target: [driveFiles.drive, driveFiles.path], set: saved });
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
