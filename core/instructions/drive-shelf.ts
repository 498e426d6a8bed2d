import { and, eq, inArray, like, or } from "drizzle-orm";
import type { Queryable } from "../store/database.ts";
import { type Shelf, tidy, toSkill } from "./shelf.ts";
import { driveFiles, ORG_DRIVE } from "./tables.ts";

/** The organization's drive, then the user's own. */
export async function openDrives(db: Queryable, user: { id: string; name: string }): Promise<Shelf[]> {
  const labels = { [ORG_DRIVE]: "the organization", [user.id]: user.name };
  const isListed = or(eq(driveFiles.path, "AGENTS.md"), like(driveFiles.path, "%/SKILL.md"));
  const rows = await db
    .select()
    .from(driveFiles)
    .where(and(inArray(driveFiles.drive, Object.keys(labels)), isListed))
    .orderBy(driveFiles.path);
  return Object.entries(labels).map(([drive, label]) => {
    const files = rows.filter((row) => row.drive === drive).map(({ path, content }) => ({ path, text: tidy(content) }));
    return {
      label,
      instructions: files.find(({ path }) => path === "AGENTS.md")?.text,
      skills: files.filter(({ path }) => path !== "AGENTS.md").map(({ path, text }) => toSkill(path, text)),
      async read(path) {
        const [file] = await db
          .select()
          .from(driveFiles)
          .where(and(eq(driveFiles.drive, drive), eq(driveFiles.path, path)));
        return file && tidy(file.content);
      },
      async list(folder) {
        const all = await db.select({ path: driveFiles.path }).from(driveFiles).where(eq(driveFiles.drive, drive));
        return all.map(({ path }) => path).filter((path) => path.startsWith(`${folder}/`));
      },
    };
  });
}
