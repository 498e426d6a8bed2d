import { randomUUID } from "node:crypto";
import type { TurnSetting } from "../agent/turn-setting.ts";
import { HOUR_MS } from "../clock.ts";
import { describeCommandOutput } from "../machines/command-output.ts";
import type { RunningMachine } from "../machines/running-machine.ts";
import { runScript } from "../machines/shell.ts";
import { recordEntry } from "../threads/record-entry.ts";
import { checkOutScript, configureGitScript } from "./checkouts.ts";

const NEWS_CHARACTERS = 8000;

/** Makes a running machine ready for a turn, and returns what the agent should be told of that. */
export async function prepareMachine(setting: TurnSetting, machine: RunningMachine): Promise<string[]> {
  const { hub, thread, project, owner } = setting;
  await runScript(machine.openShell, configureGitScript(owner, project.repositories));
  const news = project.repositories.map(async (repository) => {
    const script = checkOutScript(repository);
    const result = await machine.run({
      id: `checkout-${randomUUID()}`,
      script,
      directory: "/workspace",
      timeoutMs: HOUR_MS,
    });
    const output = describeCommandOutput(setting.masker, result, NEWS_CHARACTERS).trim();
    if (result.exitCode === 0) return output ? [`${repository.name}: ${output}`] : [];
    const text = `Checking out ${repository.name} failed:\n${output}`;
    await recordEntry(hub, thread.id, { type: "warning", text });
    return [text];
  });
  return (await Promise.all(news)).flat();
}
