import { eq } from "drizzle-orm";
import type { TurnSetting } from "../agent/turn-setting.ts";
import type { Workspace } from "../agent/workspace.ts";
import type { RunningMachine } from "../machines/running-machine.ts";
import { only, type Queryable } from "../store/database.ts";
import { runOnComputer } from "./computer-commands.ts";
import { openComputerShell } from "./computer-shell.ts";
import { type Computer, computers } from "./tables.ts";

export async function findComputer(db: Queryable, id: string | null): Promise<Computer | undefined> {
  return id ? only(await db.select().from(computers).where(eq(computers.id, id))) : undefined;
}

/** A folder as it is: nothing is set up, and none of the project's variables leave the hub. */
export function openComputerWorkspace({ hub }: TurnSetting, computer: Computer): Workspace {
  const machine: RunningMachine = {
    openShell: () => openComputerShell(hub, computer),
    variables: {},
    run: (run) => runOnComputer(hub, computer, run),
  };
  return { machine: async () => machine, takeNews: () => [], finish: async () => {} };
}

export function describeComputer({ name, folder }: Computer): string {
  return `# You are on a person's own computer
In place of the machine described above, your commands run in ${folder} on ${name}, as its owner, with their files and \
credentials and no isolation. Stay inside that folder. Install nothing, push nothing and discard no work of theirs \
unless they ask. The project's repositories are not checked out for you. It may be a Mac, with bash 3.2 and BSD's programs.`;
}
