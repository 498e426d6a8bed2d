import { addAbortListener } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { SocketModeClient } from "@slack/socket-mode";
import { SECOND_MS } from "../../core/clock.ts";
import { retryDelayMs } from "../../core/store/retry-delay.ts";
import { clientOptions, silentLogger } from "./client.ts";
import type { SlackConnection } from "./connection.ts";
import { toSlackReceipt } from "./receive.ts";

const BACKOFF = { firstMs: 250, longestMs: 30 * SECOND_MS };

interface Envelope {
  body: unknown;
  ack(): Promise<void>;
}

/** Slack sends again what is not acknowledged, so that is all there is to do about a failure. */
async function storeThenAcknowledge({ hub, store }: SlackConnection, { body, ack }: Envelope): Promise<void> {
  try {
    const receipt = toSlackReceipt(JSON.stringify(body));
    if ("delivery" in receipt) await store("slack", receipt.delivery);
    await ack();
  } catch (err) {
    hub.log.warn({ err }, "A delivery over Slack's Socket Mode was not acknowledged");
  }
}

/**
 * Keeps a connection open until `shutdown`. The SDK's pings close one that has gone quiet. Reconnecting is done here,
 * because the SDK's own gives up on a network error, with a rejection that would end the process.
 */
export async function holdSocket(
  slack: SlackConnection,
  appToken: string,
  shutdown: AbortSignal,
  report: (isConnected: boolean) => void,
): Promise<void> {
  for (let failures = 0; !shutdown.aborted; failures++) {
    const socket = new SocketModeClient({
      appToken,
      autoReconnectEnabled: false,
      logger: silentLogger,
      clientOptions: clientOptions(slack.settings),
    });
    socket.on("slack_event", (envelope: Envelope) => storeThenAcknowledge(slack, envelope));
    const closed = new Promise((resolve) => socket.once("disconnected", resolve));
    try {
      using _closing = addAbortListener(shutdown, () => socket.disconnect());
      await Promise.race([socket.start(), closed.then(() => Promise.reject(new Error("Slack closed the connection")))]);
      const openedAt = performance.now();
      report(true);
      await closed;
      // A connection that Slack closes at once, as when the app has too many, is a failure too.
      if (performance.now() - openedAt > BACKOFF.longestMs) failures = 0;
      report(false);
    } catch (err) {
      if (!shutdown.aborted)
        slack.hub.log.error({ err }, "Slack's Socket Mode is not connected; check SLACK_APP_TOKEN");
    }
    const waitMs = retryDelayMs(BACKOFF, failures + 1);
    await delay(waitMs, undefined, { signal: shutdown }).catch(() => {});
  }
}
