import { followTurn } from "../follow-turn.ts";
import { call, findHub } from "../hub-client.ts";
import { createThreadPrinter } from "../print-thread.ts";
import { usualProject } from "../usual-project.ts";

export async function run(
  text: string,
  { project, model, computer }: { project?: string; model?: string; computer?: string },
): Promise<void> {
  const hub = findHub(process.env);
  const { code } = await call(hub, "threads.dispatch", {
    projectId: project ?? (await usualProject(hub)),
    text,
    model,
    computerId: computer,
  });
  console.error(`Started ${code}. Ctrl-C leaves it working.`);
  if ((await followTurn(hub, code, 0, createThreadPrinter())) !== "finished") process.exitCode = 1;
}
