import { createHmac } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { Hono } from "hono";
import { serveOnLoopback } from "../apps/demo/simulators/loopback.ts";
import type { Stage } from "../apps/demo/stage.ts";
import type { Dice } from "./dice.ts";
import type { Supervised } from "./processes.ts";

const REPEATED_SHARE = 0.2;
const LATE_SHARE = 0.2;
/** As long as Slack waits. */
const ANSWER_TIMEOUT_MS = 3000;

interface Parcel {
  body: string;
  headers: Record<string, string>;
}

/** Stands between the platforms and the web processes. It delays and repeats deliveries, and retries until a 200. */
export async function startNetwork(stage: Stage, webs: Supervised[], dice: Dice) {
  const tally = { deliveries: 0, repeats: 0, unacknowledged: 0, answers: {} as Record<string, number> };
  let isOpen = true;

  /** Slack and Linear sign the time of each attempt. */
  function signAgain(platform: string, { body, headers }: Parcel): Parcel {
    if (platform === "slack") return { body, headers: { ...headers, ...stage.slack.sign(body) } };
    if (platform !== "linear") return { body, headers };
    const fresh = JSON.stringify({ ...JSON.parse(body), webhookTimestamp: Date.now() });
    const signature = createHmac("sha256", stage.linear.env.LINEAR_WEBHOOK_SECRET).update(fresh).digest("hex");
    return { body: fresh, headers: { ...headers, "linear-signature": signature } };
  }

  async function attempt(platform: string, parcel: Parcel): Promise<string> {
    const { url } = dice.pick(webs);
    if (!url) return "none";
    const request = { method: "POST", ...signAgain(platform, parcel), signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS) };
    return fetch(`${url}/webhooks/${platform}`, request)
      .then(async (response) => (await response.bytes()) && String(response.status))
      .catch(() => "none");
  }

  async function carry(platform: string, parcel: Parcel, afterMs: number): Promise<void> {
    tally.unacknowledged++;
    await delay(afterMs);
    for (let answer = ""; isOpen && answer !== "200"; ) {
      if (answer) await delay(200 + dice.below(1000));
      answer = await attempt(platform, parcel);
      tally.answers[answer] = (tally.answers[answer] ?? 0) + 1;
    }
    tally.unacknowledged--;
  }

  const app = new Hono().post("/webhooks/:platform", async ({ req, body }) => {
    const headers = Object.entries(req.header()).filter(([name]) => /^(x-|linear-|content-type)/.test(name));
    const parcel = { body: await req.text(), headers: Object.fromEntries(headers) };
    tally.deliveries++;
    void carry(req.param("platform"), parcel, dice.chance(LATE_SHARE) ? dice.below(3000) : 0);
    if (dice.chance(REPEATED_SHARE)) {
      tally.repeats++;
      void carry(req.param("platform"), parcel, dice.below(5000));
    }
    return body(null, 200);
  });
  const { url, close } = await serveOnLoopback(app);
  stage.sendWebhooksTo(url);
  return {
    tally,
    [Symbol.asyncDispose]() {
      isOpen = false;
      return close();
    },
  };
}
