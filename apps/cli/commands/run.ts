import { followTurn } from "../follow-turn.ts";
import { call, findHub, type HubAddress } from "../hub-client.ts";
import { createThreadPrinter } from "../print-thread.ts";

const EXAMPLE = '{"key": "WEB", "repositories": [{"name": "OWNER/REPO", "url": "GIT URL"}]}';

export async function usualProject(hub: HubAddress): Promise<string> {
  const { projects } = await call(hub, "projects.list", {});
  const usual = projects.length === 1 ? projects[0] : projects.find(({ isDefault }) => isDefault);
  if (usual) return usual.key;
  const keys = projects.map(({ key }) => key).join(", ");
  throw new Error(
    keys
      ? `Choose a project with --project: ${keys}`
      : `There is no project yet. Create one in the app, or with:\n  rouse invoke projects.create --input '${EXAMPLE}'`,
  );
}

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
