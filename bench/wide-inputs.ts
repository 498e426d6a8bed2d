// Inputs that need something to be there first. Making it is not timed, and takes the shortest way.
import { hash, randomUUID } from "node:crypto";
import { BUSY_THREAD, type WideHub } from "./wide-hub.ts";

export type Input = object | ((hub: WideHub) => Promise<object>);
type Made = { id: string; messageId: string };

export const after =
  (operation: string, given: object, input: (made: Made) => object) =>
  async ({ call }: WideHub) =>
    input(await call<Made>(operation, given));

export const newUser = async ({ call }: WideHub) => (await call<Made>("users.create", { name: "Member" })).id;

export const unreadMessage = (more = {}) =>
  after("threads.continue", { threadId: BUSY_THREAD, text: "Later.", delivery: "queue" }, ({ messageId }) => ({
    messageId,
    ...more,
  }));

export async function heldMessage(hub: WideHub) {
  const input = await unreadMessage()(hub);
  await hub.sql`update messages set state = 'held' where id = ${input.messageId}`;
  return input;
}

export async function pendingConfirmation({ sql, busy }: WideHub) {
  const [{ id }] = await sql`
    insert into confirmations (thread_id, tool, input, summary, created_at)
    values (${busy.id}, 'configure_tool_caches', '{"paths": ["~/.npm"]}', 'Cache npm', now()) returning id`;
  return { confirmationId: id };
}

export async function activeWatch({ sql, busy }: WideHub) {
  const [{ id }] = await sql`
    insert into watches (project_id, owner_id, thread_id, kind, target, note, created_at)
    values (${busy.project_id}, ${busy.owner_id}, ${busy.id}, 'webhook', ${randomUUID()}, 'Look', now()) returning id`;
  return { threadId: BUSY_THREAD, watchId: id };
}

export async function offeredLink({ sql }: WideHub) {
  const token = randomUUID();
  await sql`
    insert into link_secrets (hash, platform, external_id, account_name, expires_at)
    values (${hash("sha256", token)}, 'slack', ${token}, 'Member', now() + interval '1 hour')`;
  return { token };
}

export async function linkedAccount({ call }: WideHub) {
  const accounts = [randomUUID(), randomUUID()].map((externalId) => ({ platform: "slack", externalId }));
  const [one, other] = await Promise.all(accounts.map((account) => call<Made>("accounts.allow", account)));
  await call("users.merge", { userId: one?.id, otherUserId: other?.id });
  return { ...accounts[1] };
}

export async function openPull({ repository }: WideHub) {
  const head = `branch-${repository.nextNumber}`;
  await repository.commit({ [`${head}.txt`]: head }, head);
  return repository.openPull({ head });
}

/** Begins the flow, and posts its form to the simulator as a browser would. */
export async function createdGitHubApp({ call, github }: WideHub) {
  const { action, manifest } = await call<{ action: string; manifest: string }>("connect.beginGitHub", { name: "Hub" });
  const { pathname, search } = new URL(action);
  const form = { method: "POST", body: new URLSearchParams({ manifest }), redirect: "manual" } as const;
  const { headers } = await fetch(github.url + pathname + search, form);
  return Object.fromEntries(new URL(String(headers.get("location"))).searchParams);
}
