import type { Hub } from "../../core/hub.ts";
import { parseBody } from "../../core/parse-body.ts";
import type { HttpRoute } from "../../core/platform.ts";
import { authenticate } from "../api/operations-route.ts";
import { readBody } from "../api/read-body.ts";
import { sendJson } from "../api/route.ts";
import { playgrounds } from "../api/web-playground.ts";
import { call } from "../cli/hub-client.ts";
import {
  CHANNEL,
  githubPlayground,
  linearPlayground,
  playgroundAction,
  slackPlayground,
  TEAM,
} from "./playground-platforms.ts";
import { takeNotes } from "./playground-script.ts";
import type { Stage } from "./stage.ts";

const MAX_BODY_BYTES = 2 ** 20;

/** Adds a project to play in, and the route through which the app's playground page works the simulators. */
export async function openPlayground(stage: Stage, hub: Hub): Promise<void> {
  const repository = await stage.github.createRepository("acme/notes", { "NOTES.md": "# Notes\n" });
  await call({ url: hub.url, token: stage.token }, "projects.create", {
    key: "PLAY",
    name: "Playground",
    repositories: [{ name: repository.name }],
    slackChannels: [CHANNEL],
    linearTeams: [TEAM],
    isDefault: true,
  });
  // Every transcript contains the empty cue.
  stage.model.script("", takeNotes);

  const platforms = {
    slack: slackPlayground(stage),
    github: githubPlayground(repository),
    linear: linearPlayground(stage),
  };
  const route: HttpRoute = async (request, response) => {
    await authenticate(hub, request);
    if (request.method === "POST") {
      const action = parseBody(playgroundAction, (await readBody(request, MAX_BODY_BYTES)).toString());
      await platforms[action.platform].perform(action);
    }
    const lists = Object.entries(platforms).map(([name, platform]) => [name, platform.list()]);
    sendJson(response, 200, JSON.stringify(Object.fromEntries(lists)));
  };
  playgrounds.set(hub, route);
}
