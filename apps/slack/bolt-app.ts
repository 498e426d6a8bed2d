import { App, type Receiver } from "@slack/bolt";
import type { z } from "zod";
import type { WakeOutcome } from "../../core/wakes/wake-event.ts";
import { buttonPress, sessionStop } from "../../handlers/slack/handle-press.ts";
import { slackChangeEvent, slackMessageEvent } from "../../handlers/slack/slack-message.ts";
import { clientOptions, silentLogger } from "./client.ts";
import type { SlackConnection } from "./connection.ts";
import { onChange } from "./on-change.ts";
import { onMessage } from "./on-message.ts";
import { onPress } from "./on-press.ts";

interface Handling {
  report(outcome: WakeOutcome): void;
}

/** Bolt gets its events from stored deliveries, and never listens itself. */
const storedDeliveries: Receiver = { init() {}, start: async () => {}, stop: async () => {} };

/** Gives the function that runs a stored body through Bolt. That gives nothing for a body that no listener wants. */
export function createBoltApp(slack: SlackConnection): (body: string) => Promise<WakeOutcome | undefined> {
  const app = new App<Handling>({
    receiver: storedDeliveries,
    authorize: async () => ({}),
    ignoreSelf: false,
    convoStore: false,
    clientOptions: clientOptions(slack.settings),
    logger: silentLogger,
  });

  async function run<Shape>(
    context: Handling,
    parsed: z.ZodSafeParseResult<Shape>,
    listener: (slack: SlackConnection, payload: Shape) => Promise<WakeOutcome>,
  ): Promise<void> {
    const malformed: WakeOutcome = { decision: "ignore", reason: "It lacks a channel, a time or another vital field" };
    context.report(parsed.success ? await listener(slack, parsed.data) : malformed);
  }

  app.event(/^(message|app_mention)$/, ({ event, context }) =>
    "previous_message" in event
      ? run(context, slackChangeEvent.safeParse(event), onChange)
      : run(context, slackMessageEvent.safeParse(event), onMessage),
  );
  app.event("agent_session_stopped", ({ event, context }) => run(context, sessionStop.safeParse(event), onPress));
  app.action(/^(stop|merge)$/, ({ body, context }) => run(context, buttonPress.safeParse(body), onPress));
  app.error((error) => Promise.reject(error.original ?? error));

  return async (body) => {
    let outcome: WakeOutcome | undefined;
    const handling: Handling = {
      report(reported) {
        outcome = reported;
      },
    };
    await app.processEvent({ body: JSON.parse(body), ack: async () => {}, customProperties: handling });
    return outcome;
  };
}
