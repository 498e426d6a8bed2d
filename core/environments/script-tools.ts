import { z } from "zod";
import { defineTool, isOrdinary, repositoryField } from "../agent/tool.ts";
import { commandToolOutput, runForTool } from "../agent/tools/run-for-tool.ts";
import { Refusal } from "../errors.ts";
import { checkoutPath, pickRepository } from "../projects/repositories.ts";
import { runPhase } from "./run-setup-script.ts";
import { PHASES, stoppingAtErrors } from "./setup.ts";
import { openTimeline } from "./timeline.ts";
import { findSetup } from "./versions.ts";

// Both read the setup afresh, since the agent may have just saved it.

export const runCommandTool = defineTool({
  name: "run_command",
  description: "Runs one of the project's named commands, such as test, in its repository's checkout.",
  input: z.object({
    name: z.string(),
    repository: repositoryField,
    timeoutSeconds: z
      .number()
      .positive()
      .max(4 * 3600)
      .default(1800),
  }),
  async run({ name, repository: named, timeoutSeconds }, context) {
    const { setup } = await findSetup(context.hub.db, context.project.id);
    const commandsOf = ({ name }: { name: string }) =>
      new Map(Object.entries(setup.repositories[name]?.commands ?? {}));
    const [having, another] = context.project.repositories.filter((repository) => commandsOf(repository).has(name));
    const repository = pickRepository(context.project, named ?? (another ? undefined : having?.name));
    const script = commandsOf(repository).get(name);
    if (script === undefined)
      throw new Refusal(
        "NOT_FOUND",
        `${repository.name} has no command ${name}. It has: ${[...commandsOf(repository).keys()].join(", ") || "none"}.`,
      );
    return commandToolOutput(
      context,
      await runForTool(context, stoppingAtErrors(script), checkoutPath(repository), timeoutSeconds),
    );
  },
  recover: async ({ timeoutSeconds }, context) =>
    commandToolOutput(context, await runForTool(context, undefined, "/workspace", timeoutSeconds)),
});

export const tryEnvironmentTool = defineTool({
  name: "try_environment",
  description:
    "Runs a repository's saved setup scripts on your machine, as a new machine would run them. Your machine is not a " +
    "fresh one, so only build_snapshot with test proves that they work from nothing.",
  input: z.object({
    repository: repositoryField,
    phases: z.array(z.enum(PHASES)).min(1).default(["initialize", "startup"]),
  }),
  runsAlone: true,
  isOffered: (setting) => isOrdinary(setting) && !setting.thread.computerId,
  async run(input, context) {
    const { hub, masker, variables, interrupted: kill, handedOver: leave } = context;
    const repository = pickRepository(context.project, input.repository);
    const [machine, { setup }] = await Promise.all([context.machine(), findSetup(hub.db, context.project.id)]);
    const site = {
      hub,
      machine,
      masker,
      kill,
      leave,
      variables: variables.setup,
      report: openTimeline(context).report,
    };
    const told: string[] = [];
    for (const [index, phase] of PHASES.entries()) {
      if (!input.phases.includes(phase)) continue;
      const result = await runPhase(
        site,
        `${context.callId}-${index}`,
        repository,
        phase,
        setup.repositories[repository.name],
      );
      if (result?.failure) return { content: [...told, result.failure].join("\n"), isError: true };
      told.push(result ? `${phase} succeeded.\n${result.output}`.trim() : `There is no ${phase} script.`);
    }
    return { content: told.join("\n") };
  },
});
