import { DAY_MS, fromNow, MINUTE_MS, SECOND_MS } from "../../core/clock.ts";
import { toSlackTimestamp } from "../../handlers/slack/slack-message.ts";
import { askToCatchUp } from "./catch-up.ts";
import type { SlackConnection } from "./connection.ts";
import { holdSocket } from "./socket-mode.ts";
import { slackPresence } from "./tables.ts";

const HEARTBEAT_MS = 30 * SECOND_MS;
/** Slack repeats a webhook for five minutes, so it mends a shorter gap by itself. */
const WEBHOOK_GAP_MS = 3 * MINUTE_MS;
/** Covers a connection that was dead before anyone noticed, and clocks that differ. */
const OVERLAP_MS = 2 * MINUTE_MS;
const LONGEST_GAP_MS = 7 * DAY_MS;

/** Notes that the hub hears Slack now, after asking for whatever was said while it did not. */
async function notePresence(slack: SlackConnection, wasCutOff: boolean): Promise<void> {
  const { db, clock } = slack.hub;
  const now = { heardUntil: clock.now() };
  const [last] = await db.select().from(slackPresence);
  const gapMs = last ? now.heardUntil.getTime() - last.heardUntil.getTime() : 0;
  if (last && (wasCutOff || gapMs > WEBHOOK_GAP_MS)) {
    const since = fromNow(clock, -Math.min(gapMs + OVERLAP_MS, LONGEST_GAP_MS));
    await askToCatchUp(slack, { round: crypto.randomUUID(), since: toSlackTimestamp(since) });
  }
  await db.insert(slackPresence).values(now).onConflictDoUpdate({ target: slackPresence.isOnlyRow, set: now });
}

/** Opens Socket Mode if there is an app token, and watches for gaps either way. The function returned stops. */
export function listen(slack: SlackConnection, onConnection: (isConnected: boolean) => void): () => Promise<void> {
  const appToken = slack.settings.SLACK_APP_TOKEN;
  const shutdown = new AbortController();
  let isConnected = !appToken;
  let cutOffs = 0;
  let mended = 0;
  let noting = Promise.resolve();

  function beat(): void {
    noting = noting
      .then(async () => {
        const known = cutOffs;
        if (!isConnected) return;
        await notePresence(slack, known > mended);
        mended = known;
      })
      .catch((err) => slack.hub.log.warn({ err }, "The hub could not note that it hears Slack"));
  }

  const heartbeat = setInterval(beat, HEARTBEAT_MS);
  beat();
  const holding =
    appToken &&
    holdSocket(slack, appToken, shutdown.signal, (connected) => {
      isConnected = connected;
      if (connected) cutOffs++;
      onConnection(connected);
      beat();
    });
  return async () => {
    clearInterval(heartbeat);
    shutdown.abort();
    await holding;
    await noting;
  };
}
