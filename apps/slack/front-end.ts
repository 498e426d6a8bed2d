import type { Hub } from "../../core/hub.ts";
import type { Connection } from "../../core/platform.ts";
import type { FrontEnd } from "../../core/wakes/front-end.ts";
import { createIntake } from "../../core/wakes/intake.ts";
import { noUseFor } from "../../core/wakes/wake-event.ts";
import { createBoltApp } from "./bolt-app.ts";
import { CATCH_UP_EVENT, catchUp } from "./catch-up.ts";
import { createSlackClient, translateSlackError } from "./client.ts";
import type { SlackConnection } from "./connection.ts";
import { createDirectory } from "./directory.ts";
import { listen } from "./listen.ts";
import { onReplies } from "./on-replies.ts";
import { removeCopies } from "./post.ts";
import { pruneJob } from "./prune-job.ts";
import { toSlackReceipt, verifySlackSignature } from "./receive.ts";
import { sendToSlack } from "./send.ts";
import type { SlackSettings } from "./settings.ts";
import { canRead } from "./watch.ts";

const translated = (error: unknown) => Promise.reject(translateSlackError(error));

export function connectSlack(hub: Hub, settings: SlackSettings): Connection {
  const client = createSlackClient(settings);
  const directory = createDirectory(client, hub.config.ROUSE_HANDLE);
  const slack: SlackConnection = { hub, settings, client, directory, store: createIntake(hub) };
  const runBolt = createBoltApp(slack);
  directory.bot().catch((err) => hub.log.error({ err }, "Slack did not accept SLACK_BOT_TOKEN"));

  const frontEnd: FrontEnd = {
    platform: "slack",
    maxBodyBytes: 4 * 2 ** 20,
    receive(body, headers) {
      verifySlackSignature(settings.SLACK_SIGNING_SECRET, body, headers);
      return toSlackReceipt(body);
    },
    async handle({ event, body }) {
      const outcome = await (event === CATCH_UP_EVENT ? catchUp(slack, JSON.parse(body)) : runBolt(body)).catch(
        translated,
      );
      return outcome ?? noUseFor(event);
    },
    handleReplies: (backlog) => onReplies(slack, backlog),
    send: (sending) => sendToSlack(slack, sending).catch(translated),
    removeCopies: (sending) => removeCopies(slack, sending),
    async describePlace(channel) {
      const { isPrivate, hasBot } = await directory.fetchChannel(channel).catch(translated);
      return {
        isPrivate,
        hasBot,
        canBeReadBy: (userId) => canRead(slack, userId, channel, isPrivate).catch(translated),
      };
    },
  };
  return {
    frontEnd,
    jobs: [pruneJob],
    async listen() {
      let isConnected = false;
      // A process that only works on turns opens no socket, and has no such health to report.
      if (settings.SLACK_APP_TOKEN) frontEnd.isConnected = () => isConnected;
      return listen(slack, (connected) => {
        isConnected = connected;
      });
    },
  };
}
