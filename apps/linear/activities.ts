import { hash } from "node:crypto";
import type { Activity } from "../../handlers/linear/to-activity.ts";
import type { LinearApi } from "./client.ts";
import { isRepeat } from "./errors.ts";

/** Linear takes an id of the caller's, if it looks like a UUID of version 4, and never creates that id twice. */
export function toId(name: string): string {
  return hash("sha256", name).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}

/** Has `create` take effect once for `name`, however often it is called. */
export async function createOnce(name: string, create: (id: string) => Promise<unknown>): Promise<void> {
  await create(toId(name)).catch((error) => {
    if (!isRepeat(error)) throw error;
  });
}

export function createActivity(api: LinearApi, agentSessionId: string, name: string, content: Activity): Promise<void> {
  return createOnce(name, (id) => api.sdk.createAgentActivity({ id, agentSessionId, content }));
}
