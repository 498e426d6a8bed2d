import type { Environment } from "../../../core/config.ts";
import { scenes } from "../../demo/scenes/scenes.ts";
import { setStage } from "../../demo/stage.ts";
import { setUpForScratchHub } from "../setup/set-up.ts";
import { startHub } from "../start-hub.ts";
import { stopRequested } from "../stop-requested.ts";

const HUB_SETTING = /^(ROUSE_|SLACK_|GITHUB_|LINEAR_|DATABASE_URL$|REDIS_URL$|HOST$|PORT$)/;

/** The user's provider credentials in place of the scripted model's, and none of their other settings. */
function withRealModel(staged: Environment, model: string): Environment {
  const own = Object.entries(process.env).filter(([name]) => !HUB_SETTING.test(name));
  return {
    ...staged,
    ANTHROPIC_API_KEY: undefined,
    ANTHROPIC_BASE_URL: undefined,
    ...Object.fromEntries(own),
    ROUSE_MODEL: model,
  };
}

export async function demo({ model, app = process.stdout.isTTY }: { model?: string; app?: boolean }): Promise<void> {
  await setUpForScratchHub();
  const stopping = stopRequested();
  console.log(
    `The platforms ${model ? `are simulated, and the model is the real ${model}` : "and the model are simulated"}. ` +
      "The hub, PostgreSQL, Redis, git and the machines are real.\n",
  );
  await using resources = new AsyncDisposableStack();
  const stage = resources.adopt(await setStage(), ({ strike }) => strike());
  const { hub, url } = resources.adopt(
    await startHub(model ? withRealModel(stage.env, model) : stage.env),
    ({ stop }) => stop(),
  );
  await hub.models.find();
  stage.sendWebhooksTo(url);
  const play = async () => {
    for (const scene of scenes) await scene(stage, { url, token: stage.token });
    if (!app) return;
    await (await import("./demo-app.ts")).openDemoApp(stage, hub);
    await stopping;
  };
  await Promise.race([play(), stopping]);
}
