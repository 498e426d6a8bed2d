import { eq } from "drizzle-orm";
import { z } from "zod";
import { computers } from "../../../core/computers/tables.ts";
import { Refusal } from "../../../core/errors.ts";
import { type Caller, operation } from "../operation.ts";

async function listOwn({ hub, user }: Caller) {
  const own = await hub.db
    .select()
    .from(computers)
    .where(eq(computers.ownerId, user.id))
    .orderBy(computers.name, computers.folder);
  return own.map(({ id, name, folder, connectedUntil }) => ({
    id,
    name,
    folder,
    connected: connectedUntil > hub.clock.now(),
  }));
}

export async function requireOwnComputer(caller: Caller, id: string): Promise<void> {
  const computer = (await listOwn(caller)).find((own) => own.id === id);
  if (!computer) throw new Refusal("NOT_FOUND", `You have no computer ${id}. computers.list shows yours.`);
  if (!computer.connected)
    throw new Refusal("CONFLICT", `${computer.name} is not connected. Run "rouse connect" in ${computer.folder}.`);
}

export const computerOperations = {
  "computers.list": operation("member", "List the folders that you have offered with rouse connect")
    .input(z.strictObject({}))
    .output(
      z.object({
        computers: z.array(z.object({ id: z.string(), name: z.string(), folder: z.string(), connected: z.boolean() })),
      }),
    )
    .handler(async ({ context }) => ({ computers: await listOwn(context) })),
};
