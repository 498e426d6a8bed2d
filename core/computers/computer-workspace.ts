import { eq } from "drizzle-orm";
import type { TurnSetting } from "../agent/turn-setting.ts";
import type { Workspace } from "../agent/workspace.ts";
import { commandRunner } from "../machines/command-runner.ts";
import { only, type Queryable } from "../store/database.ts";
import { openComputerShell } from "./computer-shell.ts";
import { type Computer, computers } from "./tables.ts";

export async function findComputer(db: Queryable, id: string | null): Promise<Computer | undefined> {
  return id ? only(await db.select().from(computers).where(eq(computers.id, id))) : undefined;
}

/** A folder as it is: nothing is set up, and none of the project's variables leave the hub. */
export function openComputerWorkspace({ hub, thread }: TurnSetting, computer: Computer): Workspace {
  const openShell = () => openComputerShell(hub, computer);
  const variables = { GIT_TERMINAL_PROMPT: "0", GIT_EDITOR: "true", PAGER: "cat" };
  const fence = { holder: thread.id, number: thread.fence };
  const run = commandRunner({ openShell, fence, variables, records: computer.records, onStuck: async () => {} });
  return { machine: async () => ({ openShell, variables, run }), takeNews: () => [], finish: async () => {} };
}

export function describeComputer({ name, folder }: Computer): string {
  return `# You are on a person's own computer
In place of the machine described above, your commands run in ${folder} on ${name}, as its owner, with their files and \
credentials and no isolation. Stay inside that folder. Install nothing, push nothing and discard no work of theirs \
unless they ask. The project's repositories are not checked out for you.`;
}
