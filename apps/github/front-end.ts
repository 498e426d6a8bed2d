import type { Probot } from "probot";
import type { FrontEnd } from "../../core/wakes/front-end.ts";
import type { Delivery } from "../../core/wakes/tables.ts";
import { noUseFor, type WakeOutcome } from "../../core/wakes/wake-event.ts";
import { PLATFORM } from "../../handlers/github/address.ts";
import { EVENT_NAMES, readEvent } from "../../handlers/github/read-event.ts";
import type { GitHub } from "./connection.ts";
import { onEvent } from "./on-event.ts";
import { createWebhookNoter } from "./pace.ts";
import { POLLED } from "./poll-repository.ts";
import { toDelivery, verifyGitHubSignature } from "./receive.ts";
import { removeCopies, sendToGitHub } from "./send.ts";
import { showToWatches } from "./show-to-watches.ts";

interface Handling {
  delivery: Delivery;
  outcome: WakeOutcome;
}

/** Probot gets its events from stored deliveries and never listens. Its own client, which repeats writes, goes unused. */
async function createProbot(github: GitHub, handlings: WeakMap<object, Handling>): Promise<Probot> {
  const { Probot } = await import("probot");
  const { GITHUB_APP_ID: appId, GITHUB_PRIVATE_KEY: privateKey, GITHUB_API_URL: baseUrl } = github.settings;
  const probot = new Probot({ appId, privateKey, baseUrl, log: github.hub.log.child({}, { level: "silent" }) });
  probot.on(EVENT_NAMES, async ({ name, payload }: { name: (typeof EVENT_NAMES)[number]; payload: object }) => {
    const handling = handlings.get(payload);
    const event = readEvent(name, { ...payload });
    if (handling)
      handling.outcome = "decision" in event ? event : await onEvent(github, handling.delivery, event, payload);
  });
  return probot;
}

export function createGitHubFrontEnd(github: GitHub): FrontEnd {
  const handlings = new WeakMap<object, Handling>();
  const noteWebhook = createWebhookNoter(github.hub);
  let probot: Promise<Probot> | undefined;
  return {
    platform: PLATFORM,
    maxBodyBytes: 25 * 2 ** 20,
    async receive(body, headers) {
      await verifyGitHubSignature(github.settings.GITHUB_WEBHOOK_SECRET, body, headers);
      return { delivery: toDelivery(headers["x-github-delivery"], headers["x-github-event"], body) };
    },
    async handle(delivery) {
      if (!delivery.key.startsWith(POLLED)) await noteWebhook();
      const [name = ""] = delivery.event.split(".");
      const payload = JSON.parse(delivery.body);
      const handling: Handling = { delivery, outcome: noUseFor(delivery.event) };
      handlings.set(payload, handling);
      probot ??= createProbot(github, handlings);
      const event = { id: delivery.key, name, payload } as Parameters<Probot["receive"]>[0];
      await (await probot)
        .receive(event)
        .catch((error) => Promise.reject(error instanceof AggregateError ? error.errors[0] : error));
      return showToWatches(github, delivery, payload, handling.outcome);
    },
    send: (sending) => sendToGitHub(github, sending),
    removeCopies: (sending) => removeCopies(github, sending),
  };
}
