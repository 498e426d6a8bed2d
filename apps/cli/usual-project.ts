import { call, type HubAddress } from "./hub-client.ts";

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
