import { type AnyProcedure, call } from "@orpc/server";
import { z } from "zod";
import { isOrdinary, type Tool } from "../../core/agent/tool.ts";
import { askConfirmation } from "../../core/confirmations/confirmations.ts";
import { Refusal } from "../../core/errors.ts";
import { only } from "../../core/store/database.ts";
import { findAskers } from "../../core/threads/askers.ts";
import type { Caller } from "./operation.ts";

type Input = Record<string, unknown>;

export interface OperationTool extends Tool<Input> {
  /** Calls the operation for `thread`'s project, with no question asked. */
  perform(input: Input, caller: Required<Pick<Caller, "hub" | "user" | "thread">>): Promise<unknown>;
}

export interface ToolTerms {
  /** The tool's name. */
  name: string;
  /** What the model is told, after the operation's own summary. */
  guidance?: string;
  /**
   * `reads` is for any thread. `changes` and `outlasts` are for ordinary ones, and `outlasts` needs a person's
   * confirmation in a turn that no person started.
   */
  effect: "reads" | "changes" | "outlasts";
  /** Whether it matters who makes this call, among people to whom the project is open. */
  isPersonal?(input: Input): boolean;
}

/** Offers one operation to the agent, which calls it as the person it works for, on its own project and thread alone. */
export function operationTool<Operations extends Record<string, AnyProcedure>>(
  operations: Operations,
  operationName: keyof Operations & string,
  { name, guidance, effect, isPersonal }: ToolTerms,
): OperationTool {
  const procedure = operations[operationName] as AnyProcedure;
  const { route, inputSchema } = procedure["~orpc"];
  const { projectId, threadId, organizationId: _, ...shape } = (inputSchema as z.ZodObject).shape;
  const summary = route.summary ?? operationName;

  const perform: OperationTool["perform"] = (input, context) => {
    const own = {
      ...(projectId && { projectId: context.thread.projectId }),
      ...(threadId && { threadId: context.thread.id }),
    };
    return call(procedure, { ...input, ...own }, { context, path: [operationName] });
  };

  const run: Tool<Input>["run"] = async ({ projectId: named, ...input }, context) => {
    const { hub, thread, project, masker } = context;
    if (named && ![project.id, project.key].includes(String(named)))
      throw new Refusal("FORBIDDEN", `This thread works on the project ${project.key} alone.`);
    const given = JSON.stringify(input);
    if (masker.mask(given) !== given)
      throw new Refusal("BAD_REQUEST", "The input contains a secret. Write $NAME in its place.");
    const askers = await findAskers(hub.db, thread);
    if (askers.length > 1 && isPersonal?.(input)) {
      const advice = "Have the one who wants it ask again when this turn has ended.";
      throw new Refusal("CONFLICT", `This needs one person's rights, and several have made requests. ${advice}`);
    }
    const user = askers.findLast(({ role }) => role !== "admin") ?? only(askers.slice(-1));
    if (effect === "outlasts" && !context.isPersonsTurn) {
      await askConfirmation(hub, thread, {
        tool: name,
        input,
        summary,
        personalTo: isPersonal?.(input) ? user.id : null,
      });
      return {
        content:
          "Not done yet: this outlasts the thread, and no person started this turn. People have been asked to confirm it, and their answer will wake you.",
      };
    }
    return { content: JSON.stringify(await perform(input, { hub, user, thread })) };
  };

  return {
    name,
    description: [`${summary}.`, guidance].filter(Boolean).join(" "),
    input: z.strictObject({ ...shape, projectId: z.string().optional().describe("May be left out") }),
    runsAlone: effect !== "reads",
    isOffered: effect === "reads" ? undefined : isOrdinary,
    perform,
    run,
    isRepeatable: effect === "reads",
  };
}
