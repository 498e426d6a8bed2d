import { App, type Receiver } from "@slack/bolt";
import type { Hub } from "../../core/hub.ts";
import type { FrontEnd } from "../../core/wakes/front-end.ts";
import type { WakeOutcome } from "../../core/wakes/wake-event.ts";
import { slackMessageEvent } from "../../handlers/slack/slack-message.ts";
import { clientOptions, createSlackClient, silentLogger, translateSlackError } from "./client.ts";
import { createDirectory } from "./directory.ts";
import { onMessage, type SlackConnection } from "./on-message.ts";
import { toSlackReceipt, verifySlackSignature } from "./receive.ts";
import { sendToSlack } from "./send.ts";
import type { SlackSettings } from "./settings.ts";

interface Handling {
  report(outcome: WakeOutcome): void;
}

/** Bolt gets its events from stored deliveries, and never listens itself. */
const storedDeliveries: Receiver = { init() {}, start: async () => {}, stop: async () => {} };

function createBoltApp(slack: SlackConnection, settings: SlackSettings): App<Handling> {
  const app = new App<Handling>({
    receiver: storedDeliveries,
    authorize: async () => ({}),
    ignoreSelf: false,
    convoStore: false,
    clientOptions: clientOptions(settings),
    logger: silentLogger,
  });
  app.event(/^(message|app_mention)$/, async ({ event, context }) => {
    const message = slackMessageEvent.safeParse(event).data;
    context.report(
      message ? await onMessage(slack, message) : { decision: "ignore", reason: "A message with no channel or time" },
    );
  });
  app.error(async (error) => {
    throw translateSlackError(error.original ?? error);
  });
  return app;
}

export function createSlackFrontEnd(hub: Hub, settings: SlackSettings): FrontEnd {
  const client = createSlackClient(settings);
  const directory = createDirectory(client, hub.config.ROUSE_HANDLE);
  const app = createBoltApp({ hub, client, directory }, settings);
  directory.bot().catch((err) => hub.log.error({ err }, "Slack did not accept SLACK_BOT_TOKEN"));
  return {
    platform: "slack",
    maxBodyBytes: 4 * 2 ** 20,
    receive(body, headers) {
      verifySlackSignature(settings.SLACK_SIGNING_SECRET, body, headers);
      return toSlackReceipt(body);
    },
    async handle(delivery) {
      let outcome: WakeOutcome = { decision: "ignore", reason: `The hub has no use for ${delivery.event} events` };
      const handling: Handling = {
        report(reported) {
          outcome = reported;
        },
      };
      await app.processEvent({ body: JSON.parse(delivery.body), ack: async () => {}, customProperties: handling });
      return outcome;
    },
    send: (sending) => sendToSlack(client, sending).catch((error) => Promise.reject(translateSlackError(error))),
  };
}
