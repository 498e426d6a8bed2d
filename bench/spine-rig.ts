import { randomUUID } from "node:crypto";
import { callWithJson } from "../apps/cli/hub-client.ts";
import type { Script, SeenRequest } from "../apps/demo/simulators/model/simulator.ts";
import { MENTION } from "../apps/demo/simulators/slack/simulator.ts";
import { setStage } from "../apps/demo/stage.ts";
import { waitFor } from "../apps/demo/wait-for.ts";
import type { Environment } from "../core/config.ts";
import { startHubProcess } from "../test/support/hub-process.ts";

export type Rig = Awaited<ReturnType<typeof startRig>>;

const LONG_WAIT_MS = 600_000;

/** `rouse serve` in a process of its own, among the simulators. */
export async function startRig(settings: Environment = {}, role = "all") {
  await using resources = new AsyncDisposableStack();
  const options = { hasRateLimits: false, model: { keepsRequests: false } };
  const stage = resources.adopt(await setStage(options), ({ strike }) => strike());
  const env = { ...stage.env, ...settings };
  const hub = resources.adopt(await startHubProcess(env, role), ({ stop }) => stop());
  stage.sendWebhooksTo(hub.url);
  const call = <Answer>(name: string, input: object) =>
    callWithJson({ url: hub.url, token: stage.token }, name, JSON.stringify(input)) as Promise<Answer>;

  /** A project whose Slack channel is `C0` and its key. With no files it has no repository. */
  async function project(key: string, files?: Record<string, string>): Promise<string> {
    const repositories = files ? [{ name: (await stage.github.createRepository(`acme/${key}`, files)).name }] : [];
    await call("projects.create", { key, repositories, slackChannels: [`C0${key}`] });
    return key;
  }

  /** A mention that the hub has not been told of yet. */
  function writeMention(key: string, script: Script) {
    const cue = randomUUID();
    stage.model.script(cue, script);
    return stage.slack.write({ channel: `C0${key}`, text: `${MENTION} ${cue}` });
  }

  async function untilIdle(): Promise<void> {
    const isIdle = async () => {
      const { threads } = await call<{ threads: { status: string; failure: string }[] }>("threads.list", {
        limit: 1000,
      });
      const failed = threads.find(({ status }) => status === "failed");
      if (failed) throw new Error(failed.failure);
      return threads.every(({ status }) => status !== "queued" && status !== "working");
    };
    await waitFor("every turn to end", isIdle, LONG_WAIT_MS);
  }

  const started = resources.move();
  return {
    ...stage,
    env,
    hub,
    call,
    project,
    writeMention,
    untilIdle,
    [Symbol.asyncDispose]: () => started.disposeAsync(),
  };
}

/** A script step, and the request that reaches it. */
export function checkpoint<Answer>(answer: Answer) {
  const { promise: reached, resolve } = Promise.withResolvers<SeenRequest>();
  const step = (request: SeenRequest): Answer => {
    resolve(request);
    return answer;
  };
  return { step, reached };
}
