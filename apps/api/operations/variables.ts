import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import { requireProject } from "../../../core/projects/find-project.ts";
import { requireThread } from "../../../core/threads/find-thread.ts";
import { isWithinReach } from "../../../core/variables/in-reach.ts";
import { readEnvFile } from "../../../core/variables/read-env-file.ts";
import { deleteVariable, findVariableFault, type Holder, setVariables } from "../../../core/variables/set-variables.ts";
import { SCOPES, type Scope, variables } from "../../../core/variables/tables.ts";
import { SCOPES_BY_TRUST } from "../../../core/variables/thread-variables.ts";
import { type Caller, done, operation, projectId, threadId } from "../operation.ts";
import { baseOf, requireUnchanged } from "./edit-base.ts";

const MAX_FILE_CHARACTERS = 1_000_000;

const place = {
  projectId,
  scope: z.enum(SCOPES).optional().describe("shared, unless a threadId is given"),
  threadId: threadId.optional(),
};
const marks = {
  sensitive: z.boolean().optional().describe("Masked everywhere and refused in pushes. True for a new variable"),
  setupOnly: z.boolean().optional().describe("Reaches setup scripts, and not the agent's shell"),
};
const name = z.string().trim().max(200);
const warnings = z.array(z.string());
/** A value cannot be read, so its time stands for it. Null where there is no such variable. */
const lastSet = z.object({ updatedAt: z.iso.datetime().nullable() });

async function requirePlace({ hub, user }: Caller, input: { projectId: string; threadId?: string }) {
  const project = await requireProject(hub.db, user, input.projectId);
  const thread = input.threadId ? await requireThread(hub.db, user, input.threadId) : undefined;
  if (thread && thread.projectId !== project.id)
    throw new Refusal("BAD_REQUEST", `${thread.code} is not a thread of ${project.key}.`);
  return { project, thread };
}

async function requireHolder(
  caller: Caller,
  input: { projectId: string; scope?: Scope; threadId?: string },
): Promise<Holder> {
  if (caller.thread) throw new Refusal("FORBIDDEN", "Only people set variables.");
  const { project, thread } = await requirePlace(caller, input);
  const { scope = thread ? "thread" : "shared" } = input;
  if ((scope === "thread") !== Boolean(thread))
    throw new Refusal("BAD_REQUEST", "A threadId goes with the scope thread, and with no other.");
  // Otherwise this would be a way to steer a machine that holds someone else's personal variables.
  if (thread && thread.ownerId !== caller.user.id && caller.user.role !== "admin")
    throw new Refusal("FORBIDDEN", `Only the owner of ${thread.code} may change its variables.`);
  return {
    projectId: project.id,
    scope,
    userId: scope === "personal" ? caller.user.id : null,
    threadId: thread?.id ?? null,
  };
}

export const variableOperations = {
  "variables.set": operation("member", "Set a variable. An empty value declares one that has yet to be filled in")
    .input(z.strictObject({ ...place, name, value: z.string(), ...marks, base: baseOf(lastSet) }))
    .output(z.object({ name: z.string(), scope: z.enum(SCOPES), warnings }))
    .handler(async ({ input, context }) => {
      const holder = await requireHolder(context, input);
      const warnings = await setVariables(context.hub, holder, [input], input, (held) => {
        const updatedAt = held.find(({ name }) => name === input.name)?.updatedAt.toISOString() ?? null;
        requireUnchanged(`The variable ${input.name}`, input.base, { updatedAt });
      });
      return { name: input.name, scope: holder.scope, warnings };
    }),

  "variables.import": operation("member", "Set the variables of a .env file")
    .input(z.strictObject({ ...place, content: z.string().max(MAX_FILE_CHARACTERS), ...marks }))
    .output(z.object({ names: z.array(z.string()), warnings }))
    .handler(async ({ input, context }) => {
      const holder = await requireHolder(context, input);
      const lines = readEnvFile(input.content).map((line) => ({ ...line, fault: findVariableFault(line) }));
      const usable = lines.filter(({ fault }) => !fault);
      const skipped = lines.flatMap(({ line, fault }) => (fault ? [`Line ${line} was left out: ${fault}.`] : []));
      const names = [...new Set(usable.map(({ name }) => name))];
      return { names, warnings: [...skipped, ...(await setVariables(context.hub, holder, usable, input))] };
    }),

  "variables.delete": operation("member", "Delete a variable")
    .input(z.strictObject({ ...place, name }))
    .output(done)
    .handler(async ({ input, context }) => {
      await deleteVariable(context.hub, await requireHolder(context, input), input.name);
      return {};
    }),

  "variables.list": operation("member", "List which variables exist and which are still empty, never their values")
    .input(z.strictObject({ projectId, threadId: threadId.optional().describe("Adds that thread's own") }))
    .output(
      z.object({
        variables: z.array(
          z.object({
            name: z.string(),
            scope: z.enum(SCOPES),
            isEmpty: z.boolean(),
            sensitive: z.boolean(),
            setupOnly: z.boolean(),
            updatedAt: z.date(),
          }),
        ),
      }),
    )
    .handler(async ({ input, context }) => {
      const { project, thread } = await requirePlace(context, input);
      // A machine has its owner's personal variables, whoever asked its agent.
      const personId = context.thread?.ownerId ?? context.user.id;
      const rows = await context.hub.db
        .select()
        .from(variables)
        .where(isWithinReach(project.id, personId, thread?.id))
        .orderBy(variables.name, variables.scope);
      const scopes = SCOPES_BY_TRUST[context.thread?.trust ?? "ordinary"];
      const described = rows.map(({ name, scope, sealedValue, isSensitive, isSetupOnly, updatedAt }) => ({
        ...{ name, scope, updatedAt },
        isEmpty: sealedValue === null,
        sensitive: isSensitive,
        setupOnly: isSetupOnly,
      }));
      return { variables: described.filter(({ scope }) => scopes.includes(scope)) };
    }),
};
